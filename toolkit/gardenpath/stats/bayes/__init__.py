"""Posteriors of mixed models, with brms's priors. Each stage imports only from those before it.

priors     distributions, priors
density    spreads, collapsed, gaussian, binomial
draws      sampling, diagnostics
results    evidence, predictive, intervals, means, summary, posterior
"""

"""Mixed models. Each stage imports only from those before it.

formula   formula, kernels, factors, splines, transforms, variables, contrasts
response  links, families, ordinal, responses
design    description (what the fit froze about each variable), aliasing, checks, design,
          preparation
solver    blocks, optimise, solution, moments, gaussian, laplace, solver, warm
results   coefficients, surface, satterthwaite, varcorr, prediction, scales, grid, summary
tests     anova, deletion, multiplicity, marginal, forecast, profile, bootstrap
priors    bayes (a package, with stages of its own)
users     inference, model (the statsmodels face of all the above), fitting, likelihood_ratio,
          heldout, copies, power, partial_effects
"""

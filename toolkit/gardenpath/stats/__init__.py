"""Mixed models. Each stage imports only from those before it.

formula   formula, factors, transforms, variables, contrasts
design    description (what the fit froze about each variable), aliasing, checks, design
solver    kernels, blocks, optimise, solution, gaussian, binomial, solver
results   satterthwaite, varcorr, prediction, grid, summary
tests     anova, marginal, bootstrap
users     model (the statsmodels face of all the above), fitting, likelihood_ratio, heldout,
          copies, power
"""

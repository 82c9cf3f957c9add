# Power for the tutorial's interaction, simulated and fitted with no help from gardenpath.
# Usage: Rscript power.R SUBJECTS SIMULATIONS. Prints each simulation's p.
suppressMessages(library(lmerTest))
given <- as.integer(commandArgs(TRUE))
set.seed(1)
trials <- expand.grid(subject = seq_len(given[1]), item = 1:16)
cell <- (trials$subject + trials$item) %% 4 + 1
trials$a <- c(.5, .5, -.5, -.5)[cell]
trials$b <- c(.5, -.5, .5, -.5)[cell]
trials$ab <- trials$a * trials$b
columns <- cbind(1, trials$a, trials$b, trials$ab)
varying <- function(group, intercept, slope) {
  effects <- sapply(c(intercept, slope, slope, slope), function(sd) rnorm(max(group), 0, sd))
  rowSums(columns * effects[group, ])
}
for (run in seq_len(given[2])) {
  trials$y <- log(c(480, 420, 400, 400))[cell] + varying(trials$subject, .333, .073) +
    varying(trials$item, .084, .022) + rnorm(nrow(trials), 0, .317)
  kept <- trials[runif(nrow(trials)) > .029, ]
  fit <- suppressWarnings(suppressMessages(
    lmer(y ~ a + b + ab + (a + b + ab || subject) + (a + b + ab || item), kept)
  ))
  cat(coef(summary(fit))["ab", "Pr(>|t|)"], "\n")
}

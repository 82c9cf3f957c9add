# Refits the study's models. Run it in this folder: Rscript refit.R
library(lmerTest)
merged <- read.csv("private/merged.csv", na.strings = "", check.names = FALSE, encoding = "UTF-8")
fits <- list()

d <- merged[merged[["sample_1"]] == 1, ]
d[["condition"]] <- factor(d[["condition"]], levels = c("reduced", "unreduced"))
contrasts(d[["condition"]]) <- matrix(c(1.0, 0.0), 2, dimnames = list(NULL, c("reduced")))
fits[["model disambiguation"]] <- lmer(as.formula("log(rt) ~ condition + length + (condition | subject) + (condition | item)"), d, REML = TRUE)

d <- merged[merged[["sample_2"]] == 1, ]
d[["condition"]] <- factor(d[["condition"]], levels = c("reduced", "unreduced"))
contrasts(d[["condition"]]) <- matrix(c(1.0, 0.0), 2, dimnames = list(NULL, c("reduced")))
fits[["model accuracy"]] <- glmer(as.formula("correct ~ condition + (1 | subject) + (1 | item)"), d, family = binomial)

d <- merged[merged[["sample_3"]] == 1, ]
fits[["baseline"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + trial + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_3"]] == 1, ]
fits[["surprisal"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + trial + surprisal + surprisal_lag1 + surprisal_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_3"]] == 1, ]
fits[["delta"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + trial + n_interpretations + n_interpretations_lag1 + n_interpretations_lag2 + delta + delta_lag1 + delta_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_3"]] == 1, ]
fits[["flip"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + trial + flip + flip_lag1 + flip_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_3"]] == 1, ]
fits[["conflict"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + trial + conflict + conflict_lag1 + conflict_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_3"]] == 1, ]
fits[["kl"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + trial + kl + kl_lag1 + kl_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_3"]] == 1, ]
fits[["reanalysis"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + trial + reanalysis + reanalysis_lag1 + reanalysis_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

print(lapply(fits, summary))

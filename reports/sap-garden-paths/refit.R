# Refits the study's models. Run it in this folder: Rscript refit.R
library(lmerTest)
merged <- read.csv("private/merged.csv", na.strings = "", check.names = FALSE, encoding = "UTF-8")
fits <- list()

d <- merged[merged[["sample_1"]] == 1, ]
d[["ambiguity"]] <- factor(d[["ambiguity"]], levels = c("ambiguous", "unambiguous"))
contrasts(d[["ambiguity"]]) <- matrix(c(1.0, 0.0), 2, dimnames = list(NULL, c("ambiguous")))
fits[["model NPZ"]] <- lmer(as.formula("log(rt) ~ ambiguity + factor(offset) + ambiguity:factor(offset) + (ambiguity | subject) + (ambiguity | item)"), d, REML = TRUE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["baseline"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + trial + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["surprisal"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + trial + surprisal + surprisal_lag1 + surprisal_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["flip"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + trial + flip + flip_lag1 + flip_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["kl"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + trial + kl + kl_lag1 + kl_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["reanalysis"]] <- lmer(as.formula("log(rt) ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + trial + reanalysis + reanalysis_lag1 + reanalysis_lag2 + (1 | subject) + (1 | item) + (1 | item:condition:position)"), d, REML = FALSE)

print(lapply(fits, summary))

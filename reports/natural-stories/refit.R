# Refits the study's models. Run it in this folder: Rscript refit.R
library(lmerTest)
merged <- read.csv("private/merged.csv", na.strings = "", check.names = FALSE, encoding = "UTF-8")
fits <- list()

d <- merged[merged[["sample_1"]] == 1, ]
fits[["baseline"]] <- lmer(as.formula("rt ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + (1 | story) + (1 | item)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["surprisal"]] <- lmer(as.formula("rt ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + surprisal + surprisal_lag1 + surprisal_lag2 + (1 | story) + (1 | item)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["bigram_surprisal"]] <- lmer(as.formula("rt ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + bigram_surprisal + bigram_surprisal_lag1 + bigram_surprisal_lag2 + (1 | story) + (1 | item)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["lm_surprisal"]] <- lmer(as.formula("rt ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + lm_surprisal + lm_surprisal_lag1 + lm_surprisal_lag2 + (1 | story) + (1 | item)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["predicted_ms"]] <- lmer(as.formula("rt ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + predicted_ms + predicted_ms_lag1 + predicted_ms_lag2 + (1 | story) + (1 | item)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["kl"]] <- lmer(as.formula("rt ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + kl + kl_lag1 + kl_lag2 + (1 | story) + (1 | item)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["flip"]] <- lmer(as.formula("rt ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + flip + flip_lag1 + flip_lag2 + (1 | story) + (1 | item)"), d, REML = FALSE)

d <- merged[merged[["sample_1"]] == 1, ]
fits[["conflict"]] <- lmer(as.formula("rt ~ length + length_lag1 + length_lag2 + log_frequency + log_frequency_lag1 + log_frequency_lag2 + position + conflict + conflict_lag1 + conflict_lag2 + (1 | story) + (1 | item)"), d, REML = FALSE)

print(lapply(fits, summary))

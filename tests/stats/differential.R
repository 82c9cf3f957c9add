# Fits every design in designs.json, and writes lmerTest's and emmeans's answers to answers.json.
suppressMessages({library(lmerTest); library(emmeans)})
emm_options(lmer.df = "satterthwaite", msg.interaction = FALSE, msg.nesting = FALSE)
control <- lmerControl("bobyqa", check.scaleX = "ignore", calc.derivs = FALSE)

# In a/b, lmerTest tests a at one level of b. This is its test of a's marginal means.
averaged <- function(m, d) {
  rows <- contrast(emmeans(m, "a", data = d), "trt.vs.ctrl")@linfct
  contest(m, rows[, colnames(rows) %in% names(fixef(m)), drop = FALSE])[c("DenDF", "F value")]
}

answer <- function(design) {
  d <- read.csv(design$file, colClasses = "character", na.strings = "")
  for (name in c("y", "z", "block", "x")) d[[name]] <- as.numeric(d[[name]])
  eval(parse(text = design$in_r))
  m <- rescaled <- lmer(as.formula(design$formula), d, REML = !design$ml, control = control)
  # Both packages round small weights to 0 at extreme scales, where no F or mean should change.
  if (design$unit != 1) {
    d$x <- d$x / design$unit
    formula <- as.formula(sub("x > [^)]+", "x > 2.5", design$formula))
    rescaled <- lmer(formula, d, REML = !design$ml, control = control, start = getME(m, "theta"))
  }
  used <- d[rownames(model.frame(m)), ]
  means <- emmeans(rescaled, "a", by = design$by, data = used)
  tests <- anova(rescaled)
  nested <- grepl("/ inner", design$formula) || grepl("/ b", design$formula) && !is.numeric(d$b)
  if (nested) tests["a", c("DenDF", "F value")] <- averaged(rescaled, used)
  list(
    loglik = as.numeric(logLik(m)),
    terms = I(names(fixef(m))),
    fixed = unname(coef(summary(m))[, 1:3, drop = FALSE]),
    tested = I(attr(terms(m), "term.labels")),
    tests = unname(as.matrix(tests[attr(terms(rescaled), "term.labels"), c("NumDF", "DenDF", "F value")])),
    means = unname(as.matrix(summary(means)[c("emmean", "SE")])),
    pairs = unname(as.matrix(summary(pairs(means))[c("estimate", "SE", "p.value")])),
    fitted = unname(fitted(m)),
    fixed_only = unname(predict(m, re.form = NA))
  )
}

designs <- jsonlite::read_json("designs.json", simplifyVector = TRUE, simplifyDataFrame = FALSE)
answers <- lapply(designs, function(design) {
  tryCatch(suppressWarnings(suppressMessages(answer(design))), error = conditionMessage)
})
jsonlite::write_json(answers, "answers.json", digits = NA, na = "null", auto_unbox = TRUE)

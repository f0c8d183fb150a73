# Writes brms.json: a simulated table, and brms's posteriors for the families and terms that take its spellings.
#
# Usage: Rscript brms.R, with brms, cmdstanr and jsonlite, and CMDSTAN naming a CmdStan.
# The models are independent. They are fitted as two multivariate ones, which saves compiling each.

suppressPackageStartupMessages(library(brms))
set.seed(1)

rows <- 100
noise <- function(sd = 1) round(rnorm(rows, 0, sd), 2)
data <- data.frame(x = round(runif(rows, -2, 2), 2), z = noise(), u = noise(), v = noise())
data <- within(data, {
  g <- rep(c("a", "b"), length.out = rows)
  store <- rep(1:10, each = rows / 10)
  w <- sample(c(0.5, 1, 2), rows, replace = TRUE)
  se <- round(runif(rows, 0.3, 1), 2)
  n <- sample(3:9, rows, replace = TRUE)
  wave <- round(sin(2 * x) + noise(0.3 * exp(0.3 * z)), 2)
  sparse <- round(1 + 0.8 * x + 0.2 * u + noise(), 2)
  effect <- round(0.5 * x + rnorm(10)[store] + noise(sqrt(se^2 + 0.5)), 2)
  heavy <- round(0.5 * x + se * rt(rows, 3), 2)
  visits <- rpois(rows, exp(2 + ifelse(g == "a", sin(1.5 * x), -0.3 * x^2)))
  time <- round(rweibull(rows, exp(0.5 + 0.2 * z), exp(1 + 0.4 * x)) + 0.01, 2)
  state <- sample(c("none", "right", "left", "interval"), rows, replace = TRUE, prob = c(5, 2, 1, 2))
  until <- time + 1
  cost <- round(qlnorm(runif(rows, 0, plnorm(6, 1 + 0.3 * x, 0.6)), 1 + 0.3 * x, 0.6), 2)
  inflated <- rpois(rows, exp(1.2 + 0.4 * x)) * rbinom(rows, 1, plogis(0.8 - 0.7 * z))
  spread <- rnbinom(rows, size = 3, mu = exp(2 + 0.4 * x)) * rbinom(rows, 1, 0.7)
  crossed <- inflated
  leapt <- spread
  capped <- rpois(rows, exp(1 + 0.3 * x))
  seen <- qpois(runif(rows, dpois(0, exp(0.3 + 0.4 * x)), 1), exp(0.3 + 0.4 * x))
  choice <- c("bus", "car", "rail")[max.col(cbind(0, 0.5 + x, -0.6 * x) - log(rexp(3 * rows)))]
  flag <- rbinom(rows, 1, pnorm(0.3 + 0.7 * x))
  hits <- rbinom(rows, n, 1 - exp(-exp(-0.5 + 0.5 * x)))
  grade <- findInterval(0.8 * x + rnorm(rows), c(-1, 0.2, 1.2)) + 1
  rank <- grade
})
data$upto <- data$capped + 2

# The root mean square of a smooth's curve, less its straight line, is its sds times this.
curve_scale <- function(term, column) {
  basis <- standata(reformulate(term, "wave"), data)$Zs_1_1
  sqrt(mean(rowSums(resid(lm(basis ~ column))^2)))
}
scales <- c(curve_scale("s(x)", data$x), curve_scale("s(z, k = 5)", data$z), curve_scale("s(x, k = 6)", data$x))
half_normal <- function(i) sprintf("normal(0, %.12g)", 1 / scales[i])

# A case has Kurumi's formula, family and priors, the same for brms, and brms's name for each quantity.
case <- function(formula, family, priors, model, brms_priors, names, factors = NULL, fitted = FALSE) {
  as.list(environment())
}

# In most cases every coefficient is Normal(0, 2). "0 + Intercept" keeps brms from centring the predictors.
plain <- function(formula, family, model, own = NULL, brms_own = NULL, dpar = NULL) {
  resp <- model$resp
  priors <- c("Intercept=Normal(0, 2)", "b=Normal(0, 2)", own)
  brms_priors <- set_prior("normal(0, 2)", "b", resp = resp)
  names <- c(Intercept = sprintf("b_%s_Intercept", resp), x = sprintf("b_%s_x", resp))
  for (class in names(brms_own)) {
    brms_priors <- brms_priors + set_prior(brms_own[[class]], class, resp = resp)
    if (class != "sd") names[sub("=.*", "", own[match(class, names(brms_own))])] <- paste0(class, "_", resp)
  }
  if (!is.null(dpar)) {
    priors <- c(priors, paste0(dpar, c("_Intercept", "_b"), "=Normal(0, 1)"))
    brms_priors <- brms_priors + set_prior("normal(0, 1)", "b", resp = resp, dpar = dpar)
    names[paste0(dpar, c("_Intercept", "_z"))] <- sprintf("b_%s_%s_%s", dpar, resp, c("Intercept", "z"))
  }
  case(formula, family, priors, model, brms_priors, names)
}

ranked <- function(resp, link) {
  case(
    paste(resp, "~ x"), sprintf("ordinal(%s)", link), c("cutpoint=Flat()", "b=Normal(0, 2)"),
    bf(reformulate("x", resp), family = cumulative(link)),
    set_prior("normal(0, 2)", "b", resp = resp) + set_prior("", "Intercept", resp = resp),
    setNames(sprintf("b_%s_%s", resp, c("x", sprintf("Intercept[%d]", 1:3))), c("x", sprintf("cutpoint[%d|%d]", 1:3, 2:4)))
  )
}

meta <- plain(
  "effect | se(se, sigma = TRUE) ~ x + (1 | store)", "gaussian",
  bf(effect | se(se, sigma = TRUE) ~ 0 + Intercept + x + (1 | store), family = gaussian()),
  c("sigma=Exponential(1)", "sd=Exponential(1)"), list(sigma = "exponential(1)", sd = "exponential(1)")
)
meta$names["sd(Intercept|store)"] <- "sd_store__effect_Intercept"

hierarchical <- list(
  meta,
  case(
    "wave ~ s(x); sigma ~ s(z, k = 5)", "gaussian",
    c(paste0(c("Intercept", "b", "sigma_Intercept", "sigma_b"), "=Flat()"), "sds=HalfNormal(1)", "sigma_sds=HalfNormal(1)"),
    bf(wave ~ s(x), sigma ~ s(z, k = 5), family = gaussian()),
    set_prior("", "Intercept", resp = "wave", dpar = c("", "sigma")) +
      set_prior(half_normal(1:2), "sds", resp = "wave", dpar = c("", "sigma")),
    c(
      Intercept = "b_wave_Intercept", sigma_Intercept = "b_sigma_wave_Intercept",
      "sds(s(x))" = "sds_wave_sx_1", "sds(sigma_s(z))" = "sds_sigma_wave_sz_1"
    ),
    factors = c(1, 1, scales[1:2]), fitted = TRUE
  ),
  case(
    "visits ~ g + s(x, by = g, k = 6)", "poisson", c("Intercept=Flat()", "b=Flat()", "sds=HalfNormal(1)"),
    bf(visits ~ g + s(x, by = g, k = 6), family = poisson()),
    set_prior("", "Intercept", resp = "visits") + set_prior(half_normal(3), "sds", resp = "visits"),
    c("g[b]" = "b_visits_gb", "sds(s(x):g[a])" = "sds_visits_sxga_1", "sds(s(x):g[b])" = "sds_visits_sxgb_1"),
    factors = c(1, scales[c(3, 3)]), fitted = TRUE
  ),
  case(
    "sparse ~ x + z + u + v", "gaussian", c("Intercept=Flat()", "sigma=Exponential(1)", "b=horseshoe(3, par_ratio = 0.5)"),
    bf(sparse ~ x + z + u + v, family = gaussian()),
    set_prior("", "Intercept", resp = "sparse") + set_prior("exponential(1)", "sigma", resp = "sparse") +
      set_prior("horseshoe(3, par_ratio = 0.5)", "b", resp = "sparse"),
    c(x = "b_sparse_x", z = "b_sparse_z", u = "b_sparse_u", v = "b_sparse_v", sigma = "sigma_sparse")
  )
)

shape <- list(shape = "gamma(2, 0.5)")
flat <- list(
  plain(
    "time | cens(state, until) ~ x; shape ~ z", "weibull",
    bf(time | cens(state, until) ~ 0 + Intercept + x, shape ~ 0 + Intercept + z, family = weibull()),
    dpar = "shape"
  ),
  plain(
    "cost | trunc(ub = 6) + weights(w) ~ x", "lognormal",
    bf(cost | trunc(ub = 6) + weights(w) ~ 0 + Intercept + x, family = lognormal()),
    "sigma=Exponential(1)", list(sigma = "exponential(1)")
  ),
  plain(
    "heavy | se(se) ~ x", "student", bf(heavy | se(se) ~ 0 + Intercept + x, family = student()),
    "nu=Truncated(Gamma(2, 0.5), 1, Inf)", list(nu = "gamma(2, 0.5)")
  ),
  plain(
    "bf(inflated ~ x, zi ~ z)", "zero_inflated_poisson",
    bf(inflated ~ 0 + Intercept + x, zi ~ 0 + Intercept + z, family = zero_inflated_poisson()),
    dpar = "zi"
  ),
  plain(
    "spread ~ x", "zero_inflated_negbinomial", bf(spread ~ 0 + Intercept + x, family = zero_inflated_negbinomial()),
    c("alpha=Gamma(2, 0.5)", "zi=Beta(1, 1)"), c(shape, zi = "beta(1, 1)")
  ),
  plain(
    "crossed ~ x; hu ~ z", "hurdle_poisson",
    bf(crossed ~ 0 + Intercept + x, hu ~ 0 + Intercept + z, family = hurdle_poisson()),
    dpar = "hu"
  ),
  plain(
    "leapt ~ x", "hurdle_negbinomial", bf(leapt ~ 0 + Intercept + x, family = hurdle_negbinomial()),
    c("alpha=Gamma(2, 0.5)", "hu=Beta(2, 2)"), c(shape, hu = "beta(2, 2)")
  ),
  plain("capped | cens(state, upto) ~ x", "poisson", bf(capped | cens(state, upto) ~ 0 + Intercept + x, family = poisson())),
  plain("seen | trunc(lb = 1) ~ x", "poisson", bf(seen | trunc(lb = 1) ~ 0 + Intercept + x, family = poisson())),
  plain("flag ~ x", "bernoulli(probit)", bf(flag ~ 0 + Intercept + x, family = bernoulli("probit"))),
  plain("hits | trials(n) ~ x", 'binomial(link = "cloglog")', bf(hits | trials(n) ~ 0 + Intercept + x, family = binomial("cloglog"))),
  ranked("grade", "probit"),
  ranked("rank", "cloglog"),
  case(
    "choice ~ x", "categorical", c("Intercept=Normal(0, 2)", "b=Normal(0, 2)"),
    bf(choice ~ 0 + Intercept + x, family = categorical()),
    set_prior("normal(0, 2)", "b", resp = "choice", dpar = c("mucar", "murail")),
    c(
      mucar_Intercept = "b_mucar_choice_Intercept", mucar_x = "b_mucar_choice_x",
      murail_Intercept = "b_murail_choice_Intercept", murail_x = "b_murail_choice_x"
    )
  )
)

describe <- function(draws, chains) {
  draws <- matrix(draws, ncol = chains)
  list(Mean = mean(draws), SD = sd(draws), MCSEMean = posterior::mcse_mean(draws), MCSESD = posterior::mcse_sd(draws))
}

record <- function(cases, adapt_delta, chains = 2) {
  fit <- brm(
    Reduce(`+`, lapply(cases, `[[`, "model")) + set_rescor(FALSE), data,
    prior = Reduce(`+`, lapply(cases, `[[`, "brms_priors")),
    backend = "cmdstanr", chains = chains, cores = chains, warmup = 500, iter = 2500, init = 0.2, seed = 1,
    control = list(adapt_delta = adapt_delta)
  )
  draws <- as.matrix(fit)
  lapply(cases, function(one) {
    values <- sweep(draws[, one$names], 2, if (is.null(one$factors)) 1 else one$factors, `*`)
    colnames(values) <- names(one$names)
    if (one$fitted) {
      means <- posterior_epred(fit, resp = one$model$resp)[, 1:6]
      colnames(means) <- sprintf("%s_mean[%d]", one$model$resp, 0:5)
      values <- cbind(values, means)
    }
    posterior <- apply(values, 2, describe, chains, simplify = FALSE)
    list(formula = one$formula, family = one$family, priors = I(one$priors), posterior = posterior)
  })
}

cases <- unlist(parallel::mcmapply(record, list(hierarchical, flat), c(0.99, 0.8), SIMPLIFY = FALSE, mc.cores = 2), recursive = FALSE)
columns <- lapply(names(data), function(name) {
  setNames(list(name, data[[name]]), c("name", if (is.character(data[[name]])) "words" else "numbers"))
})
lines <- function(items) paste(sapply(items, jsonlite::toJSON, auto_unbox = TRUE, digits = I(6)), collapse = ",\n")
writeLines(sprintf('{"table": [\n%s\n],\n"cases": [\n%s\n]}', lines(columns), lines(cases)), "brms.json")

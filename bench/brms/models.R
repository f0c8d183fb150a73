# Models that span brms's families and terms, on simulated data and on those that come with brms.
# Each entry is a list of arguments of brm().

simulate <- function(n = 200) {
  set.seed(1)
  d <- data.frame(x = rnorm(n), z = runif(n, -2, 2), w = rnorm(n), g = gl(20, n / 20), h = gl(10, 1, n), time = seq_len(n))
  level <- rnorm(20, 0, 0.7)[d$g]
  eta <- 0.5 + 0.6 * d$x - 0.3 * d$z
  d$y <- eta + rnorm(n)
  d$grouped <- eta + level + rnorm(20, 0, 0.5)[d$g] * d$x + rnorm(10, 0, 0.5)[d$h] + rnorm(n, 0, 0.7)
  d$heavy <- eta + rt(n, 4)
  d$skewed <- eta + rskew_normal(n, alpha = 4)
  d$spread <- eta + rnorm(n, 0, exp(0.4 * d$z))
  d$wavy <- sin(2 * d$z) + 0.3 * d$x + rnorm(n, 0, 0.5)
  d$binary <- rbinom(n, 1, plogis(eta + level))
  d$trials <- 5 + rpois(n, 8)
  d$successes <- rbinom(n, d$trials, plogis(eta + level))
  d$overdispersed <- rbinom(n, d$trials, rbeta(n, 6 * plogis(eta), 6 * plogis(-eta)))
  d$count <- rnbinom(n, mu = exp(eta + level), size = 3)
  d$inflated <- rpois(n, exp(1 + eta / 2)) * rbinom(n, 1, plogis(1 + d$w))
  d$positive <- rgamma(n, 3, 3 / exp(eta))
  d$spend <- rlnorm(n, eta, 0.6) * rbinom(n, 1, 0.7)
  d$share <- rbeta(n, 8 * plogis(eta), 8 * plogis(-eta))
  d$bounded <- ifelse(runif(n) < 0.15, rbinom(n, 1, 0.4), d$share)
  d$rating <- cut(eta + rlogis(n), c(-Inf, -1, 0.3, 1.5, Inf), labels = FALSE)
  d$choice <- factor(max.col(cbind(0, eta, -d$x) - log(matrix(rexp(3 * n), n))))
  d$dose <- sample(0:4, n, replace = TRUE)
  d$response <- c(0, 0.8, 1.2, 1.4, 2)[d$dose + 1] + 0.5 * d$x + rnorm(n)
  d$partial <- replace(d$x, sample(n, 30), NA)
  d$noisy <- d$x + rnorm(n, 0, 0.3)
  d$mixed <- ifelse(runif(n) < 0.4, -2, 2.5) + rnorm(n)
  d$decay <- 3 * exp(-0.7 * (d$z + 2)) + rnorm(n, 0, 0.2)
  d$series <- 0.5 * d$x + as.numeric(arima.sim(list(ar = 0.6), n))
  d$se <- runif(n, 0.3, 0.8)
  d$estimate <- 0.3 + rnorm(n, 0, 0.5) + rnorm(n, 0, d$se)
  d$angle <- rvon_mises(n, 2 * atan(0.4 * d$x), 4)
  d$clipped <- pmin(d$y, 1.5)
  d$censored <- as.integer(d$y > 1.5)
  d$weight <- runif(n, 0.5, 2)
  d
}

models <- local({
  d <- simulate()
  model <- function(formula, family = gaussian(), data = d, ...) list(formula = formula, family = family, data = data, ...)
  list(
    gaussian = model(y ~ x + z),
    slopes = model(grouped ~ x + z + (1 + x | g)),
    epilepsy = model(count ~ zAge + zBase * Trt + (1 | patient), poisson(), brms::epilepsy),
    smooth = model(wavy ~ x + s(z)),
    approximate_gp = model(wavy ~ gp(z, k = 12, c = 1.5)),
    distributional = model(bf(spread ~ x + z, sigma ~ z)),
    nonlinear = model(bf(decay ~ a * exp(-b * (z + 2)), a + b ~ 1, nl = TRUE),
                      prior = prior(normal(2, 2), nlpar = "a") + prior(normal(1, 1), nlpar = "b")),
    cumulative = model(rating ~ x + z, cumulative()),
    kidney = model(time | cens(censored) ~ age + sex + (1 | patient), lognormal(), brms::kidney),
    zero_inflated = model(bf(inflated ~ x + z, zi ~ w), zero_inflated_poisson()),
    monotonic = model(response ~ x + mo(dose)),
    missing = model(bf(y ~ mi(partial) + z) + bf(partial | mi() ~ w) + set_rescor(FALSE)),
    mixture = model(mixed ~ 1, mixture(gaussian, gaussian),
                    prior = prior(normal(-2, 2), Intercept, dpar = mu1) + prior(normal(2, 2), Intercept, dpar = mu2)),
    exact_gp = model(wavy ~ gp(z), data = d[1:30, ]),
    bernoulli = model(binary ~ x + z + (1 | g), bernoulli()),
    student = model(heavy ~ x + z, student()),
    negbinomial = model(count ~ x + z + (1 | g), negbinomial()),
    binomial = model(successes | trials(trials) ~ x + z + (1 | g), binomial()),
    gamma = model(positive ~ x + z, Gamma("log")),
    beta = model(share ~ x + z, Beta()),
    categorical = model(choice ~ x + z, categorical()),
    hurdle = model(spend ~ x + z, hurdle_lognormal()),
    weibull = model(time | cens(censored) ~ age + sex, weibull(), brms::kidney),
    crossed = model(grouped ~ x + z + (1 | g) + (1 | h)),
    multivariate = model(bf(mvbind(y, heavy) ~ x + z) + set_rescor(TRUE)),
    autoregressive = model(series ~ x + ar(time)),
    meta_analysis = model(estimate | se(se) ~ 1 + (1 | time), data = d[1:40, ]),
    sequential = model(rating ~ x + cs(z), sratio()),
    skew_normal = model(skewed ~ x + z, skew_normal()),
    truncated = model(y | trunc(lb = -1) ~ x + z, data = d[d$y > -1, ]),
    zero_one_inflated = model(bounded ~ x + z, zero_one_inflated_beta()),
    measurement_error = model(y ~ me(noisy, 0.3) + z, data = d[1:80, ]),
    beta_binomial = model(overdispersed | trials(trials) ~ x + z, beta_binomial()),
    weighted = model(clipped | cens(censored) + weights(weight) ~ x + z)
  )
})

# Runs cmdstanr on the folder that CMDSTAN names. Expected values are closed forms.
suppressMessages(library(cmdstanr))
here <- normalizePath(dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))))
near <- function(actual, expected, tolerance) stopifnot(length(actual) > 0, abs(actual - expected) < tolerance)
fails <- function(expression) inherits(try(suppressWarnings(expression), silent = TRUE), "try-error")

# The calls of a first session, on the example in the folder.
first <- cmdstan_model(file.path(cmdstan_path(), "examples", "bernoulli", "bernoulli.stan"))
trials <- list(N = 10, y = c(0, 1, 0, 0, 0, 0, 0, 0, 0, 1))
fit <- first$sample(data = trials, seed = 123, chains = 4, parallel_chains = 4, refresh = 500)
near(fit$summary("theta")$mean, 0.25, 0.015)
near(fit$diagnostic_summary()$num_divergent, 0, 0.5)
stopifnot(fit$time()$chains$total > 0, posterior::ndraws(fit$sampler_diagnostics()) == 4000)
fit$cmdstan_summary()
fit$cmdstan_diagnose()
fit$save_object(saved <- tempfile(fileext = ".RDS"))
stopifnot(identical(readRDS(saved)$draws(), fit$draws()))
near(first$optimize(data = trials, seed = 123)$mle("theta"), 0.2, 1e-6)

data <- list(N = 4, y = c(1, 2, 3, 2), missing = 0, ceiling = Inf)
check <- function(fit) {
  near(fit$summary(c("mu", "grid[2,1]", "grid[1,3]", "shares[3]"), "mean")$mean, c(2, 21, 13, 0.5), c(0.1, 0.05, 0.05, 0.01))
  invisible(fit)
}
model <- cmdstan_model(file.path(here, "known.stan"), dir = tempdir())
stopifnot(model$check_syntax(), model$variables()$parameters$grid$dimensions == 2)
quietly <- function(method, ...) method(data = data, seed = 1, show_messages = FALSE, ...)

fit <- check(quietly(model$sample, chains = 2, chain_ids = c(7, 9), thin = 2, save_warmup = TRUE, iter_warmup = 150, refresh = 0,
                     init = function() list(mu = 1), save_metric = TRUE, save_cmdstan_config = TRUE))
stopifnot(dim(fit$draws(inc_warmup = TRUE))[1:2] == c(575, 2), fit$metadata()$id == c(7, 9), file.exists(fit$config_files()))
stopifnot(is.finite(suppressWarnings(fit$loo())$estimates))
check(quietly(model$sample, chains = 2, metric_file = fit$metric_files(), init = 0.5))
fixed <- quietly(model$sample, chains = 1, fixed_param = TRUE, init = list(list(mu = 1.5)))
near(fixed$draws("mu"), 1.5, 1e-9)

mode <- quietly(model$optimize, jacobian = TRUE)
near(mode$mle("rate"), 2, 1e-6)
check(quietly(model$laplace, mode = mode, draws = 2000))
pathfinder <- check(quietly(model$pathfinder, draws = 2000))
check(quietly(model$pathfinder, num_paths = 10, single_path_draws = 40, history_size = 50, max_lbfgs_iters = 100))
check(quietly(model$variational, draws = 2000))
check(quietly(model$variational, algorithm = "fullrank"))
near(model$diagnose(data = data, seed = 1, error = 0.01)$gradients()$error, 0, 0.01)
fit <- check(quietly(model$sample, chains = 2, init = pathfinder))
near(model$generate_quantities(fit, data = data)$draws("log_lik"), fit$draws("log_lik"), 1e-5)

simulation <- cmdstan_model(write_stan_file("generated quantities { real u = uniform_rng(0, 1); }"), cpp_options = list(stan_threads = TRUE))
near(simulation$sample(seed = 1, threads_per_chain = 1, show_messages = FALSE)$summary("u")$mean, 0.5, 0.02)

shown <- capture.output(poor <- model$sample(data = data, seed = 1, chains = 1, adapt_engaged = FALSE, step_size = 1e-4, max_treedepth = 2, refresh = 0))
stopifnot(any(grepl("unreliable", shown)), posterior::ndraws(poor$draws()) == 1000)
stopifnot(fails(quietly(model$sample, chains = 1, window = 10)$draws()), fails(cmdstan_model(write_stan_file("model { x ~ normal(0, 1); }"))))
cat("cmdstanr passed\n")

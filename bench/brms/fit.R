# Fits the models of models.R with brms, on the CmdStan that the variable CMDSTAN names.
#
#   Rscript bench/brms/fit.R FOLDER [--check] [MODEL...]
#
# FOLDER gets each model's program, executable, draws and times. A model that has them is skipped.
# --check also runs loo, pp_check and conditional_effects on each fit.
suppressMessages(library(brms))
here <- dirname(sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "models.R"))

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
chosen <- setdiff(arguments[-1], "--check")
stopifnot(!is.na(folder), chosen %in% names(models))
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
options(cmdstanr_write_stan_file_dir = folder)

# The CPU time of the chains' own processes, from their start to their last line of CSV.
children <- function() sum(proc.time()[c("user.child", "sys.child")])
chain_seconds <- NA
generator <- cmdstanr:::CmdStanRun
run_chains <- generator$public_methods$run_cmdstan
timed <- function() NULL
body(timed) <- bquote({
  before <- .(children)()
  on.exit(assign("chain_seconds", .(children)() - before, envir = globalenv()))
  .(body(run_chains))
})
generator$set("public", "run_cmdstan", timed, overwrite = TRUE)

# The part of that which is R's own: forking itself for each of four chains.
launch_seconds <- function() {
  before <- children()
  for (chain in 1:4) processx::run("uname")
  children() - before
}

check <- function(fit) {
  response <- if (is.mvbrmsformula(fit$formula)) fit$formula$responses[1]
  complete <- stats::na.omit(fit$data)
  estimates <- suppressWarnings(loo(fit, newdata = if (nrow(complete) < nrow(fit$data)) complete, resp = response))$estimates
  stopifnot(is.finite(estimates))
  picture <- suppressWarnings(pp_check(fit, ndraws = 10, resp = response, newdata = if (nrow(complete) < nrow(fit$data)) complete))
  stopifnot(inherits(picture, "ggplot"))
  if (length(brms:::get_all_effects(brmsterms(fit$formula))) > 0) {
    by_category <- fit$family$family %in% c("cumulative", "sratio", "categorical")
    effects <- conditional_effects(fit, categorical = isTRUE(by_category), resolution = 10, ndraws = 100)
    stopifnot(is.finite(effects[[1]]$estimate__))
  }
}

run <- function(name, path) {
  before <- proc.time()
  fit <- do.call(brm, c(models[[name]], backend = "cmdstanr", seed = 1, refresh = 0, silent = 2))
  took <- proc.time() - before
  launch <- launch_seconds()
  if ("--check" %in% arguments) check(fit)
  statistics <- nuts_params(fit)
  saveRDS(list(
    draws = as_draws_array(fit), chains = chain_seconds, launch = launch, cpu = sum(took[-3]),
    divergences = sum(statistics$Value[statistics$Parameter == "divergent__"])
  ), path)
  sprintf("%.2f s in the chains, %.1f s of CPU in all", chain_seconds, sum(took[-3]))
}

failures <- 0
for (name in if (length(chosen) > 0) chosen else names(models)) {
  path <- file.path(folder, paste0(name, ".rds"))
  if (file.exists(path)) next
  outcome <- tryCatch(run(name, path), error = function(e) {
    failures <<- failures + 1
    paste("FAILED:", conditionMessage(e))
  })
  cat(sprintf("%-18s %s\n", name, outcome))
}
quit(status = as.integer(failures > 0))

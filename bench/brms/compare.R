# Compares two folders of fit.R: CmdStan's, then Kurumi's. It fails if they differ beyond Monte Carlo error.
#
#   Rscript bench/brms/compare.R CMDSTAN_FOLDER KURUMI_FOLDER
suppressMessages(library(posterior))
folders <- commandArgs(trailingOnly = TRUE)
files <- intersect(list.files(folders[1], "rds$"), list.files(folders[2], "rds$"))
stopifnot(length(folders) == 2, length(files) > 0)

summarise <- function(path) {
  fit <- readRDS(path)
  figures <- summarise_draws(fit$draws, mean, sd, mcse_mean, mcse_sd, ess_bulk, ess_tail)
  fit$figures <- figures[figures$sd > 0, ]
  parameters <- fit$figures[!fit$figures$variable %in% c("lp__", "lprior"), ]
  fit$ess <- min(parameters$ess_bulk, parameters$ess_tail)
  fit
}

rows <- lapply(files, function(file) {
  theirs <- summarise(file.path(folders[1], file))
  ours <- summarise(file.path(folders[2], file))
  a <- theirs$figures
  b <- ours$figures
  stopifnot(identical(a$variable, b$variable))
  z <- abs(c((a$mean - b$mean) / sqrt(a$mcse_mean^2 + b$mcse_mean^2), (a$sd - b$sd) / sqrt(a$mcse_sd^2 + b$mcse_sd^2)))
  data.frame(
    model = sub(".rds$", "", file), comparisons = length(z), z = max(z),
    worst = paste(rep(c("mean", "sd"), each = nrow(a)), a$variable)[which.max(z)],
    stan_ess = round(theirs$ess), ess = round(ours$ess), stan_div = theirs$divergences, div = ours$divergences,
    stan_chains = theirs$chains, chains = ours$chains, ratio = (ours$ess / ours$chains) / (theirs$ess / theirs$chains),
    launch = ours$launch, net = (ours$ess / (ours$chains - ours$launch)) / (theirs$ess / (theirs$chains - ours$launch)),
    stan_brm = theirs$cpu, brm = ours$cpu
  )
})
table <- do.call(rbind, rows)
options(width = 200)
print(table, digits = 3, row.names = FALSE)

bound <- qnorm(1 - 0.001 / 2 / sum(table$comparisons))
cat(sprintf("\nThe largest of %d differences is %.2f standard errors, and the bound is %.2f.\n", sum(table$comparisons), max(table$z), bound))
cat(sprintf("ESS per core-second is %.1f times CmdStan's, as a geometric mean over %d models.\n", exp(mean(log(table$ratio))), nrow(table)))
cat(sprintf("Without R's cost of launching the chains, on either side, it is %.1f times.\n", exp(mean(log(table$net)))))
quit(status = as.integer(max(table$z) > bound))

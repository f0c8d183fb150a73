// Each machine fails at its own rate. The rates scatter around that of the fleet.
data {
  int<lower=1> N;
  vector<lower=0>[N] years;
  array[N] int<lower=0> failures;
}
parameters {
  real<lower=0> fleet;
  vector<lower=0>[N] rate;
}
model {
  fleet ~ lognormal(0, 1);
  rate ~ gamma(3, 3 / fleet);
  failures ~ poisson(rate .* years);
}
generated quantities {
  array[N] int next_year = poisson_rng(rate);
  vector[N] log_lik;
  for (n in 1 : N) {
    log_lik[n] = poisson_lpmf(failures[n] | rate[n] * years[n]);
  }
}

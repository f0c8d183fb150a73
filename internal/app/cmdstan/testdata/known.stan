// The parameters are independent in the posterior, and each has a known law.
functions {
  #include halved.stanfunctions
}
data {
  int N;
  vector[N] y;
  real missing;
  real<lower=0> ceiling;
}
parameters {
  matrix[2, 3] grid;
  real<upper=ceiling> mu;
  real<lower=0> rate;
  simplex[3] shares;
}
transformed parameters {
  real half = halved(mu);
}
model {
  for (i in 1:2) {
    for (j in 1:3) {
      target += normal_lpdf(grid[i, j] | 10 * i + j, 0.1 * j);
    }
  }
  target += normal_lpdf(y | mu, 1);
  target += gamma_lpdf(rate | 20, 10);
  target += dirichlet_lpdf(shares | [20, 30, 50]');
}
generated quantities {
  real y_new = normal_rng(mu, 1);
  int noticed = is_nan(missing) && is_inf(ceiling);
  vector[N] log_lik;
  for (n in 1:N) {
    log_lik[n] = normal_lpdf(y[n] | mu, 1);
  }
}

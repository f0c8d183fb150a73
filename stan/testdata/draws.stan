// Generated quantities with random draws, beside values that must not vary with the seed.
functions {
  real positive_rng(real mu, real sigma) {
    real y = normal_rng(mu, sigma);
    while (y < 0) {
      y = normal_rng(mu, sigma);
    }
    return y;
  }
}
data {
  int N;
  vector[N] x;
  array[N] int<lower=0> y;
}
parameters {
  real a;
  real b;
}
model {
  [a, b] ~ normal(0, 2);
  y ~ poisson_log(a + b * x);
}
generated quantities {
  vector[N] log_lik;
  array[N] int<lower=0> y_rep = poisson_log_rng(a + b * x);
  vector[N] noisy;
  for (n in 1 : N) {
    log_lik[n] = poisson_log_lpmf(y[n] | a + b * x[n]);
    noisy[n] = student_t_rng(4, a, 1 + n);
  }
  int<lower=1, upper=3> pick = categorical_rng(softmax([0.1 * a, 0.1 * b, 0]'));
  real picked = x[pick];
  real<lower=0> positive = positive_rng(abs(a), 2);
  simplex[3] shares = dirichlet_rng([1, 2, exp(a)]');
  vector[2] pair = multi_normal_rng([a, b]', [[1, 0.5], [0.5, 2]]);
  int consistent = picked == x[pick] && sum(multinomial_rng(shares, 7)) == 7;
  int distinct = uniform_rng(0, 1) != uniform_rng(0, 1);
  int certain = bernoulli_rng(1) + binomial_rng(5, 0);
}

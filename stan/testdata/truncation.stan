// Truncation of reals, ints, vectors and a program's own distribution; censoring.
// No normal's tail depends on a parameter, since CmdStan approximates the derivative of normal_lcdf.
functions {
  real decay_lpdf(real y, real rate) {
    return log(rate) - rate * y;
  }
  real decay_lcdf(real y, real rate) {
    return log1m_exp(-rate * y);
  }
  real decay_lccdf(real y, real rate) {
    return -rate * y;
  }
}
data {
  vector<lower=0>[4] y;
  array[4] int<lower=1> k;
  array[4] int<lower=0, upper=1> censored;
}
parameters {
  real mu;
  real<lower=0> sigma;
  real<lower=0> rate;
  real<upper=min(y)> least;
  real sometimes_outside;
}
model {
  vector[4] means = mu + 0.1 * y;
  real wide = 1 + sigma;
  sigma ~ normal(1, 2) T[0, ];
  least ~ logistic(mu, 2) T[ , min(y)];
  sometimes_outside ~ cauchy(mu, 1) T[-1.2, 5];
  y ~ gumbel(mu, wide) T[least, 6];
  y ~ cauchy(means, wide) T[0, ];
  k ~ poisson(rate) T[1, ];
  k[1] ~ poisson(rate) T[2, 7];
  k[2] ~ binomial(9, inv_logit(mu)) T[ , 6];
  y[1] ~ decay(rate) T[0.1, 5];
  y[2] ~ decay(rate) T[0.1, ];
  for (n in 1 : 4) {
    if (censored[n]) {
      target += weibull_lccdf(y[n] | 1.5, wide);
    } else {
      y[n] ~ weibull(1.5, wide) T[ , 8];
    }
  }
}

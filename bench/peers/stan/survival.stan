// Weibull regression with right censoring, as log hazard less cumulative hazard.
data { int N; int K; matrix[N, K] X; vector[N] time; vector[N] censored; }
transformed data { vector[N] log_time = log(time); vector[N] event = 1 - censored; real events = sum(event); }
parameters { real level; vector[K] weight; real<lower=0> shape; }
model {
  vector[N] z = shape * (log_time - (level + X * weight));
  target += events * log(shape) + dot_product(event, z) - sum(exp(z));
  level ~ normal(0, 2.5);
  weight ~ normal(0, 2.5);
  shape ~ gamma(2, 1);
}

// Logistic regression written one observation at a time, on purpose.
data { int N; vector[N] x; array[N] int y; }
parameters { real level; real slope; }
model {
  for (i in 1:N) y[i] ~ bernoulli_logit(level + slope * x[i]);
  level ~ normal(0, 2.5);
  slope ~ normal(0, 2.5);
}

// Regression with Student t errors of unknown degrees of freedom.
data { int N; int K; matrix[N, K] X; vector[N] y; }
parameters { real level; vector[K] weight; real<lower=0> nu; real<lower=0> sigma; }
model {
  y ~ student_t(nu, level + X * weight, sigma);
  level ~ normal(0, 2.5);
  weight ~ normal(0, 2.5);
  nu ~ gamma(2, 0.1);
  sigma ~ normal(0, 2);
}

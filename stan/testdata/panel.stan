// Groups of unequal length: ragged slices, a series in each, and sums that a loop accumulates.
data {
  int G;
  array[G] int<lower=0> sizes;
  int<lower=sum(sizes), upper=sum(sizes)> N;
  array[N] int<lower=1, upper=G> group;
  matrix[N, 2] X;
  vector[N] y;
}
parameters {
  real intercept;
  vector[2] b;
  real<lower=0> tau;
  vector[G] z;
  vector<lower=-1, upper=1>[G] rho;
  real<lower=0> sigma;
}
transformed parameters {
  real lprior = 0;
  vector[G] effect = tau * z;
  vector[G] totals = rep_vector(0, G);
  lprior += student_t_lpdf(intercept | 3, 0, 2.5);
  lprior += normal_lpdf(tau | 0, 1) - normal_lccdf(0 | 0, 1);
  for (n in 1 : N) {
    totals[group[n]] += inv_logit(X[n] * b);
  }
}
model {
  vector[N] mu = rep_vector(intercept, N);
  int start = 1;
  target += lprior;
  target += std_normal_lpdf(z);
  for (n in 1 : N) {
    for (k in 1 : 2) {
      mu[n] += X[n, k] * b[k];
    }
    mu[n] += effect[group[n]];
  }
  target += normal_lpdf(y | mu, 1 + sigma);
  for (g in 1 : G) {
    real state = effect[g];
    real survival = 1;
    if (sizes[g] == 0) {
      continue;
    }
    segment(y, start, sizes[g]) ~ normal(mean(segment(mu, start, sizes[g])), 1 + totals[g]);
    for (n in start : start + sizes[g] - 1) {
      y[n] ~ normal(state, 1 + sigma);
      state = rho[g] * state + 0.3 * (y[n] - mu[n]);
      survival *= inv_logit(3 + state);
    }
    target += log1m(survival);
    start += sizes[g];
  }
}
generated quantities {
  real squares = 0;
  for (n in 1 : N) {
    squares += square(y[n] - effect[group[n]]) / N;
  }
}

// BYM2. The field is its mean plus a zero-sum vector, so that the tight prior on the mean is not a stiff direction.
data {
  int N; int N_edges; array[N_edges] int node1; array[N_edges] int node2;
  array[N] int y; vector[N] E; real scaling_factor;
}
transformed data { vector[N] log_exposure = log(E); }
parameters {
  real level;
  real<lower=0> spread;
  real<lower=0, upper=1> share;
  vector[N] local;
  sum_to_zero_vector[N] field_raw;
  real<multiplier=0.001> field_mean_raw;
}
model {
  real field_scale = spread * sqrt(share / scaling_factor);
  real intercept = level + field_scale * field_mean_raw;
  y ~ poisson_log(log_exposure + intercept + (spread * sqrt(1 - share)) * local + field_scale * field_raw);
  target += -0.5 * dot_self(field_raw[node1] - field_raw[node2]);
  field_mean_raw ~ normal(0, 0.001);
  local ~ std_normal();
  level ~ std_normal();
  spread ~ std_normal();
  share ~ beta(0.5, 0.5);
}

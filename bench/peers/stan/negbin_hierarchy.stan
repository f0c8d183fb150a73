// Overdispersed counts with a centred effect for each group.
data { int N; int K; int J; matrix[N, K] X; array[N] int group; array[N] int y; }
parameters { real level; real<lower=0> spread; vector[J] effect; real<lower=0> dispersion; vector[K] weight; }
model {
  y ~ neg_binomial_2_log_glm(X, effect[group], weight, dispersion);
  effect ~ normal(level, spread);
  level ~ normal(0, 2.5);
  spread ~ std_normal();
  dispersion ~ gamma(2, 0.1);
  weight ~ normal(0, 2.5);
}

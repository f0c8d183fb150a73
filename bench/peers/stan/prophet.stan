// A piecewise linear trend and additive seasons, as one regression.
data { int T; int K; int S; vector[T] t; vector[T] y; vector[S] t_change; matrix[T, K] X; vector[K] sigmas; real tau; }
transformed data {
  matrix[T, S] hinges = fmax(rep_matrix(t, S) - rep_matrix(t_change', T), 0);
  matrix[T, 1 + S + K] design = append_col(t, append_col(hinges, X));
}
parameters { real level; real slope; vector[S] bend; vector[K] season; real<lower=0> noise; }
model {
  y ~ normal_id_glm(design, level, append_row(slope, append_row(bend, season)), noise);
  [level, slope] ~ normal(0, 5);
  bend ~ double_exponential(0, tau);
  season ~ normal(0, sigmas);
  noise ~ normal(0, 0.5);
}

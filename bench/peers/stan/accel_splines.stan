// Penalised splines for a mean and a log sd, non-centred.
data {
  int N; vector[N] Y;
  int Ks; matrix[N, Ks] Xs; int knots_1; matrix[N, knots_1] Zs_1_1;
  int Ks_sigma; matrix[N, Ks_sigma] Xs_sigma; int knots_sigma_1; matrix[N, knots_sigma_1] Zs_sigma_1_1;
}
transformed data {
  matrix[N, Ks + knots_1] basis = append_col(Xs, Zs_1_1);
  matrix[N, Ks_sigma + knots_sigma_1] basis_sigma = append_col(Xs_sigma, Zs_sigma_1_1);
}
parameters {
  real level; vector[Ks] slope; real<lower=0> spread; vector[knots_1] z;
  real level_sigma; vector[Ks_sigma] slope_sigma; real<lower=0> spread_sigma; vector[knots_sigma_1] z_sigma;
}
model {
  vector[N] noise = exp(level_sigma + basis_sigma * append_row(slope_sigma, spread_sigma * z_sigma));
  Y ~ normal_id_glm(basis, level, append_row(slope, spread * z), noise);
  level ~ student_t(3, -13, 36);
  level_sigma ~ student_t(3, 0, 10);
  [spread, spread_sigma] ~ student_t(3, 0, 36);
  z ~ std_normal();
  z_sigma ~ std_normal();
}

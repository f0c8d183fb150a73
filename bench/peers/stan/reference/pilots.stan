// With the effects integrated out and then drawn, for the reference only: the published program diverges.
data { int N; int n_groups; int n_scenarios; array[N] int group_id; array[N] int scenario_id; vector[N] y; }
transformed data {
  // The effects are two means of sd 10, and each group's and scenario's distance from its own.
  int K = 2 + n_groups + n_scenarios;
  matrix[N, K] design = append_col(rep_matrix(1, N, 2),
    append_col(identity_matrix(n_groups)[group_id], identity_matrix(n_scenarios)[scenario_id]));
}
parameters { real<lower=0, upper=100> group_id_spread, scenario_id_spread, noise; }
transformed parameters {
  vector[K] sd_raw = append_row([10, 10]',
    append_row(rep_vector(group_id_spread, n_groups), rep_vector(scenario_id_spread, n_scenarios)));
}
model { y ~ multi_normal(zeros_vector(N), add_diag(tcrossprod(diag_post_multiply(design, sd_raw)), square(noise))); }
generated quantities {
  real group_id_loc, scenario_id_loc;
  vector[n_groups] group_id_effect;
  vector[n_scenarios] scenario_id_effect;
  {
    matrix[N, K] scaled = diag_post_multiply(design, sd_raw) / noise;
    matrix[K, K] covariance = chol2inv(cholesky_decompose(add_diag(crossprod(scaled), 1)));
    vector[K] effect = sd_raw .* multi_normal_cholesky_rng(covariance * (scaled' * y) / noise, cholesky_decompose(covariance));
    group_id_loc = effect[1] / 10;
    scenario_id_loc = effect[2] / 10;
    group_id_effect = effect[1] + segment(effect, 3, n_groups);
    scenario_id_effect = effect[2] + tail(effect, n_scenarios);
  }
}

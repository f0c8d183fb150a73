// The constraints on whole vectors and matrices.
data {
  array[3] int<lower=0> counts;
  array[2] vector[3] y;
  simplex[3] shares;
  cov_matrix[2] scale;
}
parameters {
  simplex[3] theta;
  array[2] simplex[2] rows_of;
  simplex[1] certain;
  ordered[3] cuts;
  positive_ordered[2] gaps;
  unit_vector[3] direction;
  sum_to_zero_vector[3] contrast;
  sum_to_zero_matrix[2, 3] interaction;
  cholesky_factor_corr[3] L;
  cholesky_factor_cov[3, 2] loadings;
  corr_matrix[3] Omega;
  cov_matrix[2] Sigma;
  column_stochastic_matrix[3, 2] by_column;
  row_stochastic_matrix[2, 3] by_row;
}
transformed parameters {
  simplex[3] mixed = by_column * rows_of[1];
}
model {
  theta ~ dirichlet(2 * shares);
  counts ~ multinomial(mixed);
  target += log(rows_of[2] + theta[1 : 2]) * certain[1];
  cuts ~ normal(contrast, 2);
  gaps ~ gamma(2, 1);
  target += 3 * direction[1] - direction[3];
  to_vector(interaction) ~ normal(to_vector(by_row), 1.5);
  L ~ lkj_corr_cholesky(2);
  Omega ~ lkj_corr(1.5);
  Sigma ~ inv_wishart(4, scale);
  to_vector(loadings) ~ normal(0, 2);
  y ~ multi_normal_cholesky(contrast, L);
  y[1] ~ multi_normal(cuts, Omega + tcrossprod(loadings));
}
generated quantities {
  corr_matrix[3] R = multiply_lower_tri_self_transpose(L);
}

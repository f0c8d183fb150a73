// kinds.csv has CmdStan 2.39's coordinates and then its values at three points, with lp__ first in each.
// They are the diagnostic and output files of: sample num_warmup=0 num_samples=3 adapt engaged=0
// algorithm=hmc engine=nuts max_depth=1 stepsize=0.3 init=1 random seed=1 output sig_figs=17
parameters {
  real<lower=-1> low;
  real<upper=low> high;
  vector<lower=[0, negative_infinity(), -2]', upper=[positive_infinity(), 3, 5]'>[3] mixed;
  array[2] matrix<lower=high, upper=low>[2, 3] between;
  row_vector<offset=high, multiplier=[2, 3]>[2] affine;
  array[2] ordered[3] rising;
  array[2] positive_ordered[3] positive;
  array[2] simplex[4] shares;
  array[2] unit_vector[3] direction;
  array[2] sum_to_zero_vector[4] contrasts;
  array[2] sum_to_zero_matrix[3, 4] margins;
  array[2] cholesky_factor_corr[4] corr_factor;
  array[2] cholesky_factor_cov[4, 3] cov_factor;
  array[2] corr_matrix[4] correlation;
  array[2] cov_matrix[3] covariance;
  array[2] column_stochastic_matrix[3, 4] by_column;
  array[2] row_stochastic_matrix[3, 4] by_row;
}

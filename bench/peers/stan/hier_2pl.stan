// Two-parameter item responses with correlated item traits, centred. Every person answers every item.
data { int I; int J; int N; array[N] int ii; array[N] int jj; array[N] int y; }
transformed data {
  array[I, J] int answers;
  for (n in 1 : N) answers[ii[n], jj[n]] = y[n];
}
parameters {
  vector[2] loc;
  vector<lower=0>[2] spread;
  cholesky_factor_corr[2] correlation;
  array[I] vector[2] traits; // log sharpness and difficulty
  matrix[J, 1] ability_raw;
}
model {
  for (i in 1 : I) {
    real sharpness = exp(traits[i, 1]);
    answers[i] ~ bernoulli_logit_glm(ability_raw, -sharpness * traits[i, 2], [sharpness]');
  }
  traits ~ multi_normal_cholesky(loc, diag_pre_multiply(spread, correlation));
  to_vector(ability_raw) ~ std_normal();
  loc ~ normal(0, [1, 5]');
  spread ~ exponential(0.1);
  correlation ~ lkj_corr_cholesky(4);
}

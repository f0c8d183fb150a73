// Logistic regression under the regularised horseshoe, non-centred.
data {
  int n; int d; array[n] int y; matrix[n, d] x;
  real scale_icept; real scale_global; real nu_global; real nu_local; real slab_scale; real slab_df;
}
parameters {
  real level;
  vector[d] z;
  real<lower=0> global;
  vector<lower=0>[d] local;
  real<lower=0> slab;
}
model {
  vector[d] precision = inv_square(global * local) + inv(square(slab_scale) * slab);
  y ~ bernoulli_logit_glm(x, level, z .* inv_sqrt(precision));
  level ~ normal(0, scale_icept);
  z ~ std_normal();
  global ~ student_t(nu_global, 0, 2 * scale_global);
  local ~ student_t(nu_local, 0, 1);
  slab ~ inv_gamma(slab_df / 2, slab_df / 2);
}

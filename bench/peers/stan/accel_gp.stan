// Gaussian processes in a basis of sines, for a mean and a log sd, non-centred.
functions {
  // The square root of the squared exponential's spectral density.
  vector weight_sd(data vector squared_frequency, real amplitude, real length) {
    return (amplitude * sqrt(sqrt(2 * pi()) * length)) * exp((-0.25 * square(length)) * squared_frequency);
  }
}
data {
  int N; vector[N] Y;
  int NBgp_1; matrix[N, NBgp_1] Xgp_1; matrix[NBgp_1, 1] slambda_1;
  int NBgp_sigma_1; matrix[N, NBgp_sigma_1] Xgp_sigma_1; matrix[NBgp_sigma_1, 1] slambda_sigma_1;
}
transformed data {
  vector[NBgp_1] squares = square(slambda_1[ : , 1]);
  vector[NBgp_sigma_1] squares_sigma = square(slambda_sigma_1[ : , 1]);
}
parameters {
  real level; real<lower=0> amplitude; real<lower=0> length; vector[NBgp_1] z;
  real level_sigma; real<lower=0> amplitude_sigma; real<lower=0> length_sigma; vector[NBgp_sigma_1] z_sigma;
}
model {
  vector[N] noise = exp(level_sigma + Xgp_sigma_1 * (weight_sd(squares_sigma, amplitude_sigma, length_sigma) .* z_sigma));
  Y ~ normal_id_glm(Xgp_1, level, weight_sd(squares, amplitude, length) .* z, noise);
  level ~ student_t(3, -13, 36);
  level_sigma ~ student_t(3, 0, 10);
  [amplitude, amplitude_sigma] ~ student_t(3, 0, 36);
  [length, length_sigma] ~ inv_gamma(1.124909, 0.0177);
  z ~ std_normal();
  z_sigma ~ std_normal();
}

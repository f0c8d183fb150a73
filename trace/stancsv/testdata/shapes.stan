parameters {
  real<lower=0> sigma;
  matrix[2, 3] m;
}
model {
  sigma ~ exponential(1);
  for (i in 1:2) for (j in 1:3) m[i, j] ~ normal(10 * i + j, 0.1);
}
generated quantities {
  array[2, 2, 2] int cube = {{{111, 112}, {121, 122}}, {{211, 212}, {221, 222}}};
  vector[3] odd = [not_a_number(), positive_infinity(), negative_infinity()]';
  complex z = to_complex(1, 2);
  tuple(real, vector[2]) pair = (5, [6, 7]');
}

// reduce_sum over data and over parameters, and map_rect.
functions {
  real rows_lpmf(array[] int y, int from, int to, vector x, vector b) {
    return bernoulli_logit_lupmf(y | b[1] + b[2] * x[from : to]);
  }
  real penalty(array[] vector effects, int from, int to, real tau) {
    real total = 0;
    for (i in from : to) {
      total += normal_lpdf(effects[i - from + 1] | i, tau);
    }
    return total;
  }
  vector shard(vector shared, vector own, data array[] real x_r, data array[] int x_i) {
    return rep_vector(-square(dot_product(shared, own) - x_r[1]), x_i[1]);
  }
}
data {
  int N;
  vector[N] x;
  array[N] int<lower=0, upper=1> y;
}
transformed data {
  array[3, 1] real x_r = {{0.5}, {-1.0}, {2.0}};
  array[3, 1] int x_i = {{1}, {2}, {1}};
}
parameters {
  vector[2] b;
  array[3] vector[2] effects;
  real<lower=0> tau;
}
model {
  target += reduce_sum(rows_lupmf, y, 2, x, b);
  target += reduce_sum_static(penalty, effects, 1, tau);
  target += map_rect(shard, b, effects, x_r, x_i);
}
generated quantities {
  real log_likelihood = reduce_sum(rows_lpmf, y, 1, x, b);
}

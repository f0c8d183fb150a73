// Robertson's stiff kinetics, over eight decades of time. The parameters scale its three rates.
functions {
  vector kinetics(real t, vector y, vector k) {
    real slow = k[1] * y[1];
    real back = k[2] * y[2] * y[3];
    real fast = k[3] * square(y[2]);
    return [back - slow, slow - back - fast, fast]';
  }
}
transformed data {
  array[5] real times = {1e-3, 0.1, 10, 1e3, 1e5};
}
parameters {
  vector[3] log_factor;
}
transformed parameters {
  array[5] vector[3] y = ode_bdf_tol(kinetics, [1, 0, 0]', 0, times, 1e-10, 1e-16, 100000, exp(log_factor) .* [0.04, 1e4, 3e7]');
}
model {
  log_factor ~ std_normal();
  for (n in 1 : 5) {
    [0.5, 1e-5, 0.5]' ~ lognormal(log(y[n]), 1);
  }
}

// Differential equations, by the variadic interface and by the older one.
functions {
  vector chain(real t, vector y, real rate, vector gains, int forced) {
    return [forced * sin(t) - rate * y[1], gains[1] * y[1] - gains[2] * y[2] / (1 + y[2] ^ 2)]';
  }
  array[] real logistic_growth(real t, array[] real y, array[] real theta, array[] real x_r, array[] int x_i) {
    return {theta[1] * y[1] * (1 - y[1] / x_r[1]) / x_i[1]};
  }
}
data {
  int T;
  array[T] real times;
  array[T] real y;
}
transformed data {
  array[1] real x_r = {5.0};
  array[1] int x_i = {2};
  array[T] vector[2] known = ode_rk45_tol(chain, [1, 0]', 0, times, 1e-9, 1e-9, 10000, 0.7, [1, 0.5]', 0);
}
parameters {
  real<lower=0, upper=2> rate;
  vector<lower=0, upper=2>[2] gains;
  real<lower=0, upper=3> initial;
}
transformed parameters {
  array[T] vector[2] explicit_run = ode_rk45(chain, [initial, 0.5]', 0, times, rate, gains, 1);
  array[T] vector[2] stiff_run = ode_bdf_tol(chain, gains, 0.1, times, 1e-9, 1e-9, 10000, rate, known[1], 0);
  array[T, 1] real old_run = integrate_ode_rk45(logistic_growth, {initial}, 0, times, {rate}, x_r, x_i);
  array[T, 1] real old_stiff_run = integrate_ode_bdf(logistic_growth, {0.4}, 0, times, {gains[1]}, x_r, x_i, 1e-9, 1e-9, 10000);
}
model {
  y ~ normal(explicit_run[ : , 2], 1);
  y ~ normal(stiff_run[ : , 1], 2);
  old_run[ : , 1] ~ normal(old_stiff_run[ : , 1], 1);
}
generated quantities {
  vector[2] later = ode_ckrk(chain, explicit_run[T], times[T], {times[T] + 1}, rate, gains, 0)[1];
}

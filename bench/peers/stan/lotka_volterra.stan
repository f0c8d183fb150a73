// Predators and prey, by five classical Runge-Kutta steps a year. Scalars are quicker here than vectors of two.
data { int N; array[N] real ts; vector[2] y_init; matrix[N, 2] y; }
transformed data {
  int steps = 5;
  matrix[N + 1, 2] counts = append_row(y_init', y);
}
parameters { vector<lower=0>[4] theta; vector<lower=0>[2] z_init; vector<lower=0>[2] sigma; }
model {
  real birth = theta[1], loss = theta[2], death = theta[3], gain = theta[4];
  real u = z_init[1], v = z_init[2];
  vector[N + 1] prey, predators;
  prey[1] = u;
  predators[1] = v;
  for (n in 1 : N) {
    for (step in 1 : steps) {
      real h = (ts[n] - (n == 1 ? 0 : ts[n - 1])) / steps;
      real du1 = u * (birth - loss * v), dv1 = v * (gain * u - death);
      real u2 = fma(h / 2, du1, u), v2 = fma(h / 2, dv1, v);
      real du2 = u2 * (birth - loss * v2), dv2 = v2 * (gain * u2 - death);
      real u3 = fma(h / 2, du2, u), v3 = fma(h / 2, dv2, v);
      real du3 = u3 * (birth - loss * v3), dv3 = v3 * (gain * u3 - death);
      real u4 = fma(h, du3, u), v4 = fma(h, dv3, v);
      real du4 = u4 * (birth - loss * v4), dv4 = v4 * (gain * u4 - death);
      u = fma(h / 6, du1 + 2 * (du2 + du3) + du4, u);
      v = fma(h / 6, dv1 + 2 * (dv2 + dv3) + dv4, v);
    }
    prey[n + 1] = u;
    predators[n + 1] = v;
  }
  counts[ : , 1] ~ lognormal(log(prey), sigma[1]);
  counts[ : , 2] ~ lognormal(log(predators), sigma[2]);
  theta ~ normal([1, 0.05, 1, 0.05]', [0.5, 0.05, 0.5, 0.05]');
  z_init ~ lognormal(log(10), 1);
  sigma ~ lognormal(-1, 1);
}

// Recurrences: ARMA(2, 1), GARCH(1, 1), a level written in place, and states that feed each other.
data {
  int T;
  vector[T] y;
}
parameters {
  real mu;
  vector<lower=-0.5, upper=0.5>[2] phi;
  real<lower=-1, upper=1> theta;
  real<lower=0> omega;
  real<lower=0, upper=1> alpha;
  real<lower=0, upper=1 - alpha> beta;
}
transformed parameters {
  array[T] real<lower=0> volatility;
  volatility[1] = 1;
  for (t in 2 : T) {
    volatility[t] = sqrt(omega + alpha * square(y[t - 1] - mu) + beta * square(volatility[t - 1]));
  }
}
model {
  vector[T] error = rep_vector(0, T);
  vector[T] level = omega * y;
  real smooth = y[1];
  real trend = 0;
  for (t in 3 : T) {
    real expected = mu + theta * error[t - 1];
    for (lag in 1 : 2) {
      expected += phi[lag] * y[t - lag];
    }
    error[t] = y[t] - expected;
  }
  error[3 : ] ~ normal(0, 1 + omega);
  y ~ normal(mu, volatility);
  for (t in 3 : T) {
    level[t] += phi[1] * level[t - 1] + phi[2] * tanh(level[t - 2]);
  }
  level ~ student_t(4, 0, 2);
  for (t in 2 : T) {
    real before = smooth;
    y[t] ~ normal(smooth + trend, 2);
    smooth = alpha * y[t] + (1 - alpha) * (smooth + trend);
    trend = beta * (smooth - before) + (1 - beta) * trend;
  }
}
generated quantities {
  vector[T] discounted;
  discounted[T] = y[T];
  for (back in 1 : T - 1) {
    discounted[T - back] = y[T - back] + theta * discounted[T - back + 1];
  }
}

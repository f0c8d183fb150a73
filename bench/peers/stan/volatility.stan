// Stochastic volatility, written through the innovations of the log variance.
data { int T; vector[T] y; }
parameters { real mu; real<lower=-1, upper=1> phi; real<lower=0> sigma; vector[T] z; }
model {
  vector[T] shock = sigma * z;
  vector[T] h;
  h[1] = shock[1] / sqrt(1 - square(phi));
  for (t in 2:T) h[t] = fma(phi, h[t - 1], shock[t]);
  y ~ normal(0, exp(0.5 * (h + mu)));
  z ~ std_normal();
  mu ~ normal(0, 5);
  sigma ~ std_normal();
}

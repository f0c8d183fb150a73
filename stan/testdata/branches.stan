// Branches, early returns and rejections that depend on parameters.
functions {
  real huber(real r, real k) {
    if (r > k) {
      return k * (r - k / 2);
    }
    if (r < -k) {
      return -k * (r + k / 2);
    }
    return square(r) / 2;
  }
  real first_above(vector x, real level) {
    for (one in x) {
      if (one > level) {
        return one;
      }
    }
    return level;
  }
  real checked_root(real x) {
    if (x < -1.5) {
      reject("x is ", x);
    }
    return x > 0 ? sqrt(x) : 0;
  }
}
data {
  int N;
  vector[N] x;
  vector[N] y;
}
parameters {
  real knot;
  vector[2] slope;
  real<lower=0> k;
}
transformed parameters {
  vector[N] mu;
  for (n in 1 : N) {
    if (x[n] < knot) {
      mu[n] = slope[1] * (x[n] - knot);
    } else if (slope[2] > 0 && x[n] > knot + 1) {
      mu[n] = slope[2] * log(x[n] - knot);
    } else {
      mu[n] = 0;
    }
  }
  vector[2] sorted = slope[1] <= slope[2] ? slope : reverse(slope);
}
model {
  real highest = negative_infinity();
  int above = 0;
  if (knot > 1.5 || !(k < 6)) {
    reject("knot is ", knot, " and k is ", k);
  }
  if (knot > 0) {
    target += exponential_lpdf(knot | 2);
  } else {
    target += normal_lpdf(knot | 0, 2);
    if (slope[1] > 0) {
      target += log(slope[1]);
    }
  }
  sorted ~ normal([-1, 1], 1);
  k ~ gamma(2, 2);
  for (n in 1 : N) {
    target += -huber(y[n] - mu[n], k);
    above += y[n] > mu[n];
    if (mu[n] > highest) {
      highest = mu[n];
    }
  }
  target += checked_root(slope[2]) - above * k - highest + first_above(mu, -0.2);
}
generated quantities {
  int side = knot > 0 ? 1 : -1;
  array[2] int<lower=0, upper=1> positive = {slope[1] > 0, slope[2] > 0};
  real chosen = x[1 + positive[1] + 2 * positive[2]];
}

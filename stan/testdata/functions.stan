// Overloading, recursion, includes, and the functions that add to the target and the Jacobian.
functions {
  #include include/shrink.stanfunctions
  int is_even(int n) {
    return n == 0 ? 1 : is_odd(n - 1);
  }
  int is_odd(int n) {
    return n == 0 ? 0 : is_even(n - 1);
  }
  real power(real x, int n) {
    if (n == 0) {
      return 1;
    }
    return is_even(n) ? square(power(x, n %/% 2)) : x * power(x, n - 1);
  }
  real horner(vector c, real x) {
    return size(c) == 0 ? 0 : c[1] + x * horner(c[2 : ], x);
  }
  real bump_lpdf(real y, real mu, real s) {
    return logistic_lupdf(y | mu, s);
  }
  real bump_lpdf(vector y, real mu, real s) {
    real total = 0;
    for (one in y) {
      total += bump_lupdf(one | mu, s);
    }
    return total;
  }
  real inflated_lpmf(int y, real p, real rate) {
    if (y > 0) {
      return log1m(p) + poisson_lpmf(y | rate);
    }
    return log_sum_exp(log(p), log1m(p) - rate);
  }
  void centre_lp(vector x, data real s) {
    if (s <= 0) {
      return;
    }
    sum(x) ~ normal(0, s);
  }
  vector scaled_lp(vector z, real s) {
    z ~ std_normal();
    return s * z;
  }
  real positive_jacobian(real free) {
    jacobian += free;
    return exp(free);
  }
}
data {
  vector[3] y;
  array[4] int counts;
}
parameters {
  vector[3] z;
  real mu;
  real free_scale;
  real free_share;
}
transformed parameters {
  real s = positive_jacobian(free_scale);
  real share = inv_logit(free_share);
  jacobian += log(share) + log1m(share);
  vector[3] c = scaled_lp(z, s);
}
model {
  s ~ exponential(1);
  mu ~ bump(shrink(5), 2);
  y ~ bump(horner(shrink(c), mu), s);
  centre_lp(c, 3);
  centre_lp(c, 0);
  for (n in counts) {
    n ~ inflated(share, 2 + power(shrink(mu), 5));
  }
  target += shrink(mu, 2);
}
generated quantities {
  array[3] real overloads = {shrink(7), shrink(7.0), shrink(7, 2)};
  int odd = is_odd(counts[3]);
  real density = bump_lpdf(y | mu, s);
}

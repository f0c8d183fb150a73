// A hidden Markov model: the forward algorithm in logs and in probabilities, and Viterbi's path.
data {
  int T;
  int K;
  array[T] real y;
}
parameters {
  array[K] simplex[K] move;
  ordered[K] mu;
  real<lower=0.5> sigma;
}
model {
  array[T, K] real forward;
  matrix[K, K] transition;
  row_vector[K] belief = rep_row_vector(1.0 / K, K);
  mu ~ normal(0, 3);
  for (k in 1 : K) {
    forward[1, k] = normal_lpdf(y[1] | mu[k], sigma);
    transition[k] = move[k]';
  }
  for (t in 2 : T) {
    for (k in 1 : K) {
      array[K] real paths;
      for (j in 1 : K) {
        paths[j] = forward[t - 1, j] + log(move[j, k]);
      }
      forward[t, k] = log_sum_exp(paths) + normal_lpdf(y[t] | mu[k], sigma);
    }
  }
  target += log_sum_exp(forward[T]);
  for (t in 1 : T) {
    belief = (belief * transition) ./ (1 + square(y[t] - mu'));
    target += log(sum(belief));
    belief /= sum(belief);
  }
}
generated quantities {
  array[T] int<lower=1, upper=K> path;
  real best_score;
  {
    array[T, K] int from;
    array[T, K] real best;
    for (k in 1 : K) {
      best[1, k] = normal_lpdf(y[1] | mu[k], sigma);
    }
    for (t in 2 : T) {
      for (k in 1 : K) {
        best[t, k] = negative_infinity();
        for (j in 1 : K) {
          real score = best[t - 1, j] + log(move[j, k]) + normal_lpdf(y[t] | mu[k], sigma);
          if (score > best[t, k]) {
            from[t, k] = j;
            best[t, k] = score;
          }
        }
      }
    }
    best_score = max(best[T]);
    for (k in 1 : K) {
      if (best[T, k] == best_score) {
        path[T] = k;
      }
    }
    for (back in 1 : T - 1) {
      path[T - back] = from[T - back + 1, path[T - back + 1]];
    }
  }
}

// Proportional-odds regression with C categories.
data { int N; int K; int C; matrix[N, K] X; array[N] int y; }
parameters { ordered[C - 1] cuts; vector[K] weight; }
model {
  y ~ ordered_logistic_glm(X, weight, cuts);
  cuts ~ normal(0, 3);
  weight ~ normal(0, 2.5);
}

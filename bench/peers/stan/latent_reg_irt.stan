// Two-parameter item responses whose abilities follow a regression, centred. Every person answers every item.
data { int I; int J; int N; array[N] int ii; array[N] int jj; array[N] int y; int K; matrix[J, K] W; }
transformed data {
  array[I, J] int answers;
  for (n in 1 : N) answers[ii[n], jj[n]] = y[n];
  matrix[J, K] design = W;
  for (k in 2 : K) design[ : , k] = (W[ : , k] - mean(W[ : , k])) / (2 * sd(W[ : , k]));
}
parameters {
  vector[K] weight;
  vector[J] ability;
  vector<lower=0>[I] sharpness;
  sum_to_zero_vector[I] difficulty;
}
model {
  matrix[J, 1] column = to_matrix(ability);
  for (i in 1 : I) answers[i] ~ bernoulli_logit_glm(column, -difficulty[i], sharpness[i : i]);
  ability ~ normal_id_glm(design, 0, weight, 1);
  weight ~ student_t(3, 0, 1);
  sharpness ~ lognormal(1, 1);
  difficulty ~ normal(0, 3);
}

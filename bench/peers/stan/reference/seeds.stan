// Non-centred, for the reference only: the published program diverges.
data { int I; array[I] int n; array[I] int N; vector[I] x1; vector[I] x2; }
transformed data { matrix[I, 4] design = append_col(append_col(ones_vector(I), x1), append_col(x2, x1 .* x2)); }
parameters { vector[4] weight; real<lower=0> precision; vector<multiplier=inv_sqrt(precision)>[I] plate; }
model {
  n ~ binomial_logit(N, design * weight + plate);
  plate ~ normal(0, inv_sqrt(precision));
  weight ~ normal(0, 1000);
  precision ~ gamma(0.001, 0.001);
}

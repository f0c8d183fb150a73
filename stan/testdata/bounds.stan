// Bounds, offsets and multipliers: constant, by element, infinite, and set by other parameters.
data {
  int<lower=0> N;
  vector[N] y;
  vector[3] floors;
  real<lower=0> ceiling;
}
transformed data {
  vector[3] roofs = [floors[1] + 1, positive_infinity(), 4]';
}
parameters {
  real<lower=0> tau;
  real<upper=ceiling> below;
  real<lower=-1, upper=2> between;
  real<lower=between, upper=between + tau> nested;
  real<lower=negative_infinity(), upper=positive_infinity()> open;
  vector<lower=floors>[3] raised;
  vector<lower=floors, upper=roofs>[3] boxed;
  real<offset=3> shifted;
  real<multiplier=ceiling> scaled;
  vector<offset=shifted, multiplier=tau>[2] effects;
  row_vector<offset=raised[1 : 2]', multiplier=[tau, 2]>[2] by_element;
  array[2] matrix<lower=0, upper=tau>[1, 2] blocks;
  vector[0] nothing;
}
transformed parameters {
  real<lower=0> spread = tau + exp(below);
  real<upper=2.5> sometimes_broken = open + between;
}
model {
  tau ~ normal(0, 2);
  below ~ normal(0, 3);
  nested ~ cauchy(open, 1);
  open ~ std_normal();
  raised ~ student_t(4, 0, 2);
  boxed ~ normal(raised, 3);
  [shifted, scaled] ~ normal(1, 4);
  effects ~ normal(shifted, tau);
  by_element ~ logistic(effects, spread);
  for (b in blocks) {
    to_vector(b) ~ exponential(1 / tau);
  }
  nothing ~ normal(0, 1);
  y ~ normal(effects[1] + scaled, spread);
}

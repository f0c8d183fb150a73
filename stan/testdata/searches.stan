// Loops, recursions and sizes whose course depends on parameters.
functions {
  real cube_root(real x) {
    real root = 1;
    while (abs(root ^ 3 - x) > 1e-13 * x) {
      root -= (root ^ 3 - x) / (3 * square(root));
    }
    return root;
  }
  real halved(real x) {
    return x < 0.5 ? x : halved(x / 2) + 0.1;
  }
}
data {
  vector[5] grid;
  vector[5] heights;
}
parameters {
  real<lower=0> volume;
  real<lower=grid[1], upper=grid[5]> place;
  vector[3] w;
}
transformed parameters {
  real side = cube_root(volume);
  jacobian += log(side);
}
model {
  int cell = 1;
  while (grid[cell + 1] < place) {
    cell += 1;
  }
  vector[cell] passed = heights[ : cell] * place;
  real share = (place - grid[cell]) / (grid[cell + 1] - grid[cell]);
  side ~ normal((1 - share) * heights[cell] + share * heights[cell + 1], 1);
  target += normal_lpdf(passed | halved(volume), 3);
  w ~ std_normal();
  for (i in 1 : 3) {
    if (w[i] < -1) {
      continue;
    }
    if (w[i] > 1) {
      break;
    }
    target += w[i] * side;
  }
  if (w[1] + w[2] > 1.5) {
    reject("w is ", w);
  }
}
generated quantities {
  array[3] int order = sort_indices_desc(w);
  real median = w[order[2]];
  int doublings = 0;
  while (volume * 2 ^ doublings < 100) {
    doublings += 1;
  }
}

// Tuples as data, parameters and results, nested and in arrays.
functions {
  tuple(real, vector) standardise(vector x) {
    real centre = mean(x);
    return (centre, (x - centre) / sd(x));
  }
  real score(tuple(int, array[] real) group, real mu) {
    return group.1 * normal_lpdf(group.2 | mu, 1.5);
  }
}
data {
  array[2] tuple(int<lower=0>, array[2] real) groups;
  tuple(real, tuple(vector[2], int)) settings;
}
parameters {
  tuple(real, real<lower=0>) location_scale;
  array[2] tuple(real<upper=1>, simplex[2], array[2] tuple(real, vector[2])) parts;
}
transformed parameters {
  tuple(real, vector[3]) standard = standardise([location_scale.1, parts[1].1, parts[2].1]');
}
model {
  real first;
  real second;
  (first, second) = location_scale;
  (first, second) = (second, first);
  location_scale.1 ~ normal(settings.1, settings.2.2);
  location_scale.2 ~ lognormal(0, 1);
  for (g in groups) {
    target += score(g, second);
  }
  for (i in 1 : 2) {
    parts[i].1 ~ normal(standard.2[i], first);
    parts[i].2 ~ dirichlet(settings.2.1);
    for (pair in parts[i].3) {
      pair.1 ~ normal(i, 2);
      pair.2 ~ normal(pair.1, first);
    }
  }
}
generated quantities {
  array[2] tuple(real, vector[2]) reversed = parts[2].3[{2, 1}];
  tuple(real, array[2] real) promoted = groups[2];
  reversed[1].2[2] = standard.1;
  promoted.2[1] *= location_scale.2;
}

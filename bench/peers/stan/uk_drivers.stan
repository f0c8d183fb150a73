// A random walk and a drifting season, both non-centred. The level is its mean plus a walk about 0,
// so that its bounds, which bind, fall on the mean alone.
functions {
  vector walk(real step, vector z) {
    vector[rows(z) + 1] path = append_row(0, cumulative_sum(z));
    return step * (path - mean(path));
  }
}
data { int n; vector[n] y; vector[n] x; vector[n] w; }
transformed data {
  real lowest = mean(y) - 3 * sd(y);
  real highest = mean(y) + 3 * sd(y);
  row_vector[2] centre = [mean(x), mean(w)];
  matrix[n, 2] design = append_col(x, w);
}
parameters {
  positive_ordered[3] sigma;
  vector[n - 1] step_raw;
  real<lower=lowest - min(walk(sigma[2], step_raw)), upper=highest - max(walk(sigma[2], step_raw))> level_raw;
  vector[11] first_raw;
  vector[n - 11] shock_raw;
  real mean_raw; // of level + design * weight, which the data fix; it stands in for the first weight
  real law_raw;
}
transformed parameters {
  vector[n] level = level_raw + walk(sigma[2], step_raw);
  vector[2] weight = [(mean_raw - level_raw - centre[2] * law_raw) / centre[1], law_raw]';
}
model {
  // Twelve months sum to a shock, so a month differs from last year's by the change in the shock.
  vector[n - 12] change = sigma[1] * (tail(shock_raw, n - 12) - head(shock_raw, n - 12));
  vector[n] season;
  season[1 : 11] = first_raw;
  season[12] = sigma[1] * shock_raw[1] - sum(first_raw);
  for (t in 13 : n) season[t] = season[t - 12] + change[t - 12];
  y ~ normal_id_glm(design, level + season, weight, sigma[3]);
  step_raw ~ std_normal();
  shock_raw ~ std_normal();
  sigma ~ student_t(4, 0, 1);
}

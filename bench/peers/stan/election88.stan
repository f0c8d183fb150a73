// A logistic regression with five groupings, on binomial cells. Each grouping's effects are split into a zero-sum
// vector and a mean. The intercept takes in the means, which the data cannot tell from it.
functions {
  // Effects are non-centred while their spread is under 0.1, to which the data fix them, and centred above.
  real unit(real spread) { return inv_sqrt(inv_square(spread) + 100); }
  real effects_lpdf(vector raw, real spread) {
    real sd_raw = spread / unit(spread);
    return -0.5 * dot_self(raw) / square(sd_raw) - (rows(raw) - 1) * log(sd_raw);
  }
}
data {
  int N; int n_age; int n_edu; int n_age_edu; int n_state; int n_region_full;
  array[N] int age; array[N] int edu; array[N] int age_edu; array[N] int state; array[N] int region_full;
  array[N] int black; array[N] int female; vector[N] v_prev_full; array[N] int y;
}
transformed data {
  // Age and education follow from age_edu, and the region and the previous vote from the state.
  array[n_state, n_age_edu, 2, 2] int cell_of;
  for (s in 1 : n_state) cell_of[s] = rep_array(0, n_age_edu, 2, 2);
  array[N] int first_row;
  array[N] int asked = zeros_int_array(N);
  array[N] int agreed = zeros_int_array(N);
  int C = 0;
  for (n in 1 : N) {
    int cell = cell_of[state[n], age_edu[n], black[n] + 1, female[n] + 1];
    if (cell == 0) {
      C += 1;
      cell = C;
      cell_of[state[n], age_edu[n], black[n] + 1, female[n] + 1] = cell;
      first_row[cell] = n;
    }
    asked[cell] += 1;
    agreed[cell] += y[n];
  }
  array[C] int trials = asked[ : C];
  array[C] int successes = agreed[ : C];
  array[C] int row_of = first_row[ : C];
  array[C] int cell_state = state[row_of];
  array[C] int cell_age_edu = age_edu[row_of];
  array[n_state] int region_of = ones_int_array(n_state);
  array[n_age_edu] int age_of;
  array[n_age_edu] int edu_of;
  matrix[C, 4] design;
  for (c in 1 : C) {
    int n = row_of[c];
    region_of[state[n]] = region_full[n];
    age_of[age_edu[n]] = age[n];
    edu_of[age_edu[n]] = edu[n];
    design[c] = [black[n], female[n], v_prev_full[n], black[n] * female[n]];
  }
  row_vector[4] centre = to_row_vector(trials) * design / N;
  design -= rep_matrix(centre, C);
  vector[5] root_size = sqrt([n_age, n_edu, n_age_edu, n_state, n_region_full]');
}
parameters {
  real level_raw;
  vector[4] slope_raw;
  real<lower=0, upper=100> age_spread, edu_spread, age_edu_spread, state_spread, region_full_spread;
  sum_to_zero_vector[n_age] age_raw;
  sum_to_zero_vector[n_edu] edu_raw;
  sum_to_zero_vector[n_age_edu] age_edu_raw;
  sum_to_zero_vector[n_state] state_raw;
  sum_to_zero_vector[n_region_full] region_full_raw;
  vector[5] mean_raw;
}
transformed parameters {
  vector[5] weight;
  {
    row_vector[5] spread = [age_spread, edu_spread, age_edu_spread, state_spread, region_full_spread];
    weight = append_row(level_raw - centre * slope_raw - spread * (mean_raw ./ root_size), slope_raw);
  }
}
model {
  vector[n_age_edu] person = level_raw + unit(age_spread) * age_raw[age_of] + unit(edu_spread) * edu_raw[edu_of]
                             + unit(age_edu_spread) * age_edu_raw;
  vector[n_state] place = unit(state_spread) * state_raw + unit(region_full_spread) * region_full_raw[region_of];
  successes ~ binomial_logit_glm(trials, design, person[cell_age_edu] + place[cell_state], slope_raw);
  weight ~ normal(0, 100);
  age_raw ~ effects(age_spread);
  edu_raw ~ effects(edu_spread);
  age_edu_raw ~ effects(age_edu_spread);
  state_raw ~ effects(state_spread);
  region_full_raw ~ effects(region_full_spread);
  mean_raw ~ std_normal();
}

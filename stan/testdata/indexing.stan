// Every kind of index, on both sides of an assignment, with aliasing.
data {
  array[4] int pick;
  array[2, 2] int table;
}
parameters {
  vector[4] v;
  matrix[3, 3] m;
  array[2, 2] row_vector[2] a;
}
transformed parameters {
  vector[4] rotated = v;
  matrix[3, 3] edited = m;
  array[2, 2] row_vector[2] b = a;
  rotated[2 : ] = rotated[ : 3];
  rotated[{4, 1}] = rotated[{1, 4}] .* v[2 : 3];
  rotated[pick[1 : 2]] += v[table[2]];
  edited[1] = edited[ : , 3]';
  edited[2 : 3, {3, 1}] = edited[1 : 2, 2 : ];
  edited[ : , 2] .*= v[{4, 4, 1}];
  edited[3][2] -= m[1, 1];
  edited[table[1], 1] = m[2, table[2]]';
  b[ : , 1] = b[2];
  b[2, : , 1] = to_array_1d(v[3 : ]);
  b[1, 2][{2, 2}] = m[3, : 2];
  b[1][1] /= 1 + exp(v[1]);
}
model {
  v[pick] ~ normal(rotated, 2);
  v[3 : 2] ~ normal(0, 1);
  to_vector(edited) ~ normal(to_vector(m'), 1.5);
  m[ : , 1] ~ std_normal();
  m[2 : , 2 : ][1] ~ student_t(3, b[2, 2], 1);
  for (i in 1 : 2) {
    a[i, : , 2] ~ normal(b[ : , i, 1], 3);
    target += -square(a[table[i], i][2, 1] - m[pick[i], ][i]);
  }
}
generated quantities {
  array[4] int twice = pick[pick];
  array[2] int column = table[ : , 2];
  matrix[2, 4] repeated = m[table[1], pick];
  matrix[2, 3] some_rows = m[{3, 1}];
  array[1, 2] row_vector[1] corner = a[2 : 2, : , : 1];
  array[3] int sizes = {size(pick[5 : 4]), rows(m[2 : 1]), cols(m[2 : 1])};
  vector[9] visited;
  {
    int i = 1;
    for (x in m) {
      visited[i] = x;
      i += 1;
    }
  }
  vector[2] unset;
  unset[2] = (v + rotated)[table[1, 1]];
}

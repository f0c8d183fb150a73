// The functions that the expressions of functions.txt may call.

// weigh sums a value's elements, each with a weight that depends on its place and on the sizes.
real weigh(real x) { return x; }
real weigh(array[] real x) {
  real total = size(x);
  for (i in 1:size(x)) total += (1.5 + sin(i)) * x[i];
  return total;
}
real weigh(array[] int x) { return weigh(to_array_1d(to_vector(x))); }
real weigh(vector x) { return weigh(to_array_1d(x)); }
real weigh(row_vector x) { return 2 * weigh(x'); }
real weigh(matrix x) { return weigh(to_vector(x)) + 0.25 * rows(x); }
real weigh(array[,] real x) { return 3 * weigh(to_matrix(x)); }
real weigh(array[] vector x) {
  real total = 0;
  for (i in 1:size(x)) total += weigh(x[i]) / i;
  return total;
}
real weigh(array[] matrix x) {
  real total = 0;
  for (i in 1:size(x)) total += weigh(x[i]) / i;
  return total;
}

matrix sym(matrix x) { return symmetrize_from_lower_tri(x); }

// Eigenvectors and singular vectors have no fixed sign.
matrix unsigned_columns(matrix x) { return diag_post_multiply(x, x[1]); }
matrix recomposed(tuple(matrix, vector, matrix) d) { return diag_post_multiply(d.1, square(d.2)) * d.3'; }

// To be passed to built-in functions.
vector swing(real t, vector y, real damping, array[] int order) { return [y[order[2]], -y[order[1]] - damping * y[2] + sin(t)]'; }
vector decay(real t, vector y, matrix a) { return -(a \ y); }
array[] real hunt(real t, array[] real y, array[] real p, array[] real x_r, array[] int x_i) {
  return {(p[1] - x_r[1] * y[2]) * y[1], (y[1] - p[x_i[1]]) * y[2]};
}
array[] real drain(real t, array[] real y, array[] real p, array[] real x_r, array[] int x_i) {
  real dose = 0;
  if (t > 0) dose = exp(-p[1] * t);
  return {dose - y[1] / (p[2] + y[1])};
}
real halved(real x) {
  real y = x;
  while (y > 1) y /= 2;
  return y;
}
vector curve(vector y, real a, vector b) { return [y[1]^3 + a * y[2] - b[1], exp(y[2]) - y[1] - b[2]]'; }
vector looping_curve(vector y, real a) { return [y[1]^3 + y[1] - halved(a)]'; }
vector older_curve(vector y, vector p, array[] real x_r, array[] int x_i) { return [y[1] * y[1] - p[1], y[2] * y[1] - p[2] * x_r[1]]'; }
real bell(real x, real xc, array[] real p, array[] real x_r, array[] int x_i) { return exp(normal_lpdf(x | p[1], p[2])) * (1 + x^2); }
real looping_bell(real x, real xc, array[] real p, array[] real x_r, array[] int x_i) { return exp(-halved(p[1]) * x^2); }
real spike(real x, real xc, array[] real p, array[] real x_r, array[] int x_i) {
  return x^(p[1] - 1) * (x > 0.5 ? xc : 1 - x)^(p[2] - 1);
}
real part(array[] real slice, int start, int end, vector w) { return dot_product(exp(to_vector(slice)), w[start:end]); }
vector job(vector shared, vector own, array[] real x_r, array[] int x_i) { return rep_vector(shared[1] * own[1] + x_r[1], x_i[1]); }

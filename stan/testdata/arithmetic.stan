// Integer arithmetic, promotion and precedence, on data and on ints that depend on a parameter.
data {
  int seven;
  int two;
}
transformed data {
  array[8] int quotients = {seven %/% two, -seven %/% two, seven %/% -two, seven / two, seven % two, -seven % two, seven % -two, two * seven % 4};
  int collatz = 0;
  {
    int n = seven;
    while (n != 1) {
      n = n % 2 ? 3 * n + 1 : n %/% 2;
      collatz += 1;
    }
  }
}
parameters {
  real x;
}
model {
  x ~ normal(seven / two, 1.0 * seven / two);
  target += -x ^ 2 / two + (x > 0) / two + (seven + (x > 0)) %/% two * x;
}
generated quantities {
  array[8] int known = quotients;
  int steps = collatz;
  int varying = x > 0 ? seven : -seven - 1;
  array[5] int of_varying = {varying %/% 3, varying % 3, abs(varying), max(varying, two), choose(abs(varying), two)};
  real truncated = varying / two;
  real exact = varying / 2.0;
  array[5] real powers = {-two ^ 2, two ^ 3 ^ 2, two ^ -1, (-two) ^ 3, 1 / two * x};
  array[6] int logic = {!two + 1, 1 || 0 && 0, 3 > 2 > 1, 1 < two == 1, seven - two - 1, two > 5 && quotients[two * 9] > 0};
  int chained = two > 5 ? 1 : two > 1 ? 2 : 3;
  row_vector[2] elementwise = [1, 2] .* [x, 3] ./ [4, 5] .^ 2 * two;
  vector[2] solved = [[2, 1], [1, 3]] \ [x, 1]' * two;
  array[3] int rounded = {to_int(-2.9), to_int(1.0 * seven / two), sum(quotients)};
  array[4] real special = {1.0 / 0, -1 / 0.0, fmod(-seven, two), round(-2.5)};
  array[2] int extremes = {2147483647, -2147483647 - 1};
  int compound = seven;
  compound *= 3;
  compound /= two;
  compound -= varying;
}

package check_test

// valid are programs that stanc accepts too.
var valid = []string{
	"",
	"functions { int even(int n) { return n == 0 ? 1 : odd(n - 1); } int odd(int n) { return n == 0 ? 0 : even(n - 1); } }",
	"functions { real f(real x); real f(real y) { return y; } }",
	"functions { real f(int n) { if (n) return 1; else if (n > 1) reject(n); else fatal_error(n); } }",
	"functions { real f(int n) { while (1) { for (i in 1:n) break; if (n) return 1; } } }",
	"functions { real f(int n) { for (i in 1:n) return i; } }",
	"functions { real exp(real a, real b) { return exp(a + b); } real int_divide(int a, int b) { return a %/% b; } }",
	"functions { real f_rng() { return normal_rng(0, 1); } } transformed data { real x = f_rng(); }",
	"functions { void f_lp(real x) { x ~ normal(target(), 1); target += x; } } transformed parameters { f_lp(1); }",
	"functions { real f_jacobian(real x) { jacobian += x; return x; } } transformed parameters { real y = f_jacobian(1); }",
	"functions { real f_lpdf(real y) { return normal_lupdf(y | 0, 1); } } model { target += f_lupdf(1) + f_lpdf(1 |); }",
	"functions { real f(data real x) { return x; } } parameters { vector[2] v; } model { target += f(rows(v) * 0.5); }",
	"functions { real f(data real x) { return x; } } parameters { real a; } generated quantities { real b = f(a); }",
	"data { int N; vector[N] low; } parameters { vector<lower=low>[N] v; real<upper=v[1]> a; }",
	"data { real sum; } transformed data { real total = sum({sum}); }",
	"model { real x; } generated quantities { real x; { real y; } { int y = 1; vector[y] v; } }",
	"transformed data { tuple(real, array[2] real) t = (1, {2, 3}); (t.1, t.2[1]) = (4, 5); }",
	"transformed data { matrix[2, 2] m; m[1][2] = 1; m[1:2, 1] = [1, 2]'; m *= m; m .*= m; m /= 2; }",
}

// mistakes are programs that stanc rejects too. Each has @ where the caret belongs.
var mistakes = map[string]string{
	// Names
	"data { real sigma; } model { print(@sigm); }":            "sigm is not declared\nDid you mean sigma?",
	"model { real x; } generated quantities { real y = @x; }": "x is not declared",
	"model { for (i in 1:2) ; print(@i); }":                   "i is not declared",
	"data { real x; } model { { int @x; } }":                  "x is already declared, on line 1",
	"data { real @x_lupdf; }":                                 "cannot end in _lupdf",
	"model { print(@exp); }":                                  "exp is a function",
	"model { print(@inv_logt(1)); }":                          "Did you mean inv_logit?",
	"model { print(@elt_pow(1, 2)); }":                        "there is no function elt_pow",
	"model { print(@normal_log(1, 0, 1)); }":                  "Write normal_lpdf instead",
	"model { @increment_log_prob(1); }":                       "Write target += instead",
	"model { 1 ~ @normol(0, 1); }":                            "Did you mean normal?",
	"functions { void f() {} } model { real f; @f(); }":       "f is a variable here",

	// Declarations
	"parameters { @array[2] tuple(real, int) t; }":          "parameters cannot be integers",
	"transformed parameters { @int n; }":                    "transformed parameters cannot be integers",
	"data { vector[@1.0] v; }":                              "a size must be int",
	"generated quantities { int n; vector[1 + @n] v; }":     "must come from data",
	"transformed data { vector[@poisson_rng(1)] v; }":       "cannot be random",
	"data { int<lower=@0.5> n; }":                           "the lower bound must be int",
	"data { vector[2] v; array[2] vector<upper=@v>[2] w; }": "must be real or array[] vector",
	"transformed data { int n = @1.5; }":                    "cannot assign real to n",

	// Assignments
	"data { real x; } model { @x = 1; }":                 "belongs to the data block",
	"functions { void f(vector v) { @v[1] = 1; } }":      "an argument of the function",
	"model { for (i in 1:2) @i += 1; }":                  "the variable of a loop",
	"model { vector[1] v; v = @[1]; }":                   "Transpose it",
	"model { int n; n *= @0.5; }":                        "cannot assign real to n",
	"model { real x; x @.*= 2; }":                        "Write *=",
	"model { array[2, 2] real x; @x[1:2][1] = {1, 2}; }": "only the last brackets",
	"model { vector[2] v; (v[1], @v[2]) = (1, 2); }":     "assigned to twice",
	"model { vector[2] v; int i; (i, v[@i]) = (1, 2); }": "both assigned to and read",

	// Expressions
	"model { print({1} @+ {2}); }":     "Convert an array",
	"model { print(1.5 @% 2); }":       "fmod",
	"model { print(@!1.5); }":          "does not apply to real",
	"model { print(1 && @0.5); }":      "must be int",
	"model { print(1 @? 2 : [3]); }":   "are int and row_vector",
	"model { print({1, @{2}}); }":      "must be of one type",
	"model { print([@{1}]); }":         "scalars or row vectors",
	"model { print(@[1][1, 1]); }":     "row_vector takes 1 index, but is given 2",
	"model { print([1][@1.0]); }":      "an index must be int",
	"model { print([1][1:@{1}]); }":    "the end of a range must be int",
	"model { print(@(1, 2).3); }":      "has no field 3",
	"model { print(@{(1, 2)}.1); }":    "only a tuple has fields",
	"model { print(@exp(1, 2)); }":     "exp takes 1 argument, but is given 2",
	"model { 1 ~ @normal(0); }":        "takes 3 arguments, with the variate",
	"model { @1.5 ~ poisson(1); }":     "argument 1 of poisson_lpmf must be int or array[] int, but is real",
	"model { 1 ~ normal(0, @[[1]]); }": "argument 3 of normal_lpdf",

	// Statements
	"model { if (@0.5) ; }":                 "a condition must be int",
	"model { for (i in 1:@2.0) ; }":         "must be int",
	"model { for (x in @1) ; }":             "a loop goes through",
	"model { @break; }":                     "only in a loop",
	"model { @return; }":                    "only in a function",
	"model { @exp(1); }":                    "is not used",
	"model { 1 ~ @normal_lpdf(0, 1); }":     "Write normal.",
	"model { 1 ~ normal(0, 1) T[@{0}, ]; }": "must be int or real",
	"model { 1 ~ poisson(1) @T[0, 2.5]; }":  "needs poisson_lcdf(real, int)",

	// Suffixes
	"model { print(@normal_rng(0, 1)); }":                           "allowed only in transformed data",
	"functions { real f() { return @normal_rng(0, 1); } }":          "functions that end in _rng",
	"transformed parameters { @target += 1; }":                      "only in the model block",
	"functions { void f() { @1 ~ normal(0, 1); } }":                 "functions that end in _lp",
	"generated quantities { real x = @target(); }":                  "target() is allowed only",
	"functions { void f_lp() {} } transformed data { @f_lp(); }":    "f_lp is allowed only",
	"model { @jacobian += 1; }":                                     "only in transformed parameters",
	"functions { void f_jacobian() {} } model { @f_jacobian(); }":   "only in transformed parameters",
	"functions { void f_lp() { print(@normal_lupdf(1 | 0, 1)); } }": "Use normal_lpdf here",
	"model { print(@normal_lcdf(1, 0, 1)); }":                       `needs "|"`,
	"model { print(@fmax(1 | 2)); }":                                `takes no "|"`,

	// Functions
	"functions { real @f(); }":                                                            "declared but not defined",
	"functions { void f() {} void @f() {} }":                                              "already declared",
	"functions { void f() {} real @f() { return 1; } }":                                   "must differ in their arguments",
	"functions { real @exp(real x) { return x; } }":                                       "exp(real) is a built-in function",
	"functions { void @ode_rk45() {} }":                                                   "cannot be overloaded",
	"functions { real @f_lupdf(real y) { return y; } }":                                   "Define f_lpdf",
	"functions { real @f_lpdf(int y) { return y; } }":                                     "must hold reals",
	"functions { real @f_lpmf(real y) { return y; } }":                                    "must hold integers",
	"functions { int @f_lcdf(int y) { return y; } }":                                      "must return real",
	"functions { real @f(int n) { if (n) return 1; } }":                                   "may end without returning",
	"functions { real @f(int n) { while (1) { if (n) break; return 1; } } }":              "may end without returning",
	"functions { int f() { return @1.5; } }":                                              "must return int, but this is real",
	"functions { int f() { @return; } }":                                                  "must return int",
	"functions { void f() { return @1; } }":                                               "returns no value",
	"functions { void f() {} } model { print(@f()); }":                                    "has no value",
	"functions { void f(int a, real b) {} void f(real a, int b) {} } model { @f(1, 2); }": "ambiguous",
	"functions { void f(data real x) {} void g(real y) { f(2 * @y); } }":                  "argument 1 of f must be data",
	"functions { void f(data real x) {} } parameters { real a; } model { f(exp(@a)); }":   "a is of the parameters block",

	// Functions that take functions
	callbacks + "model { print(@ode_rk45(slope, [1]')); }":                            "at least 4 arguments",
	callbacks + "model { print(ode_rk45(@1, [1]', 0, {1})); }":                        "name of a function",
	callbacks + "model { print(ode_rk45(@exp, [1]', 0, {1})); }":                      "functions block",
	callbacks + "model { print(ode_rk45(slope, @[1], 0, {1})); }":                     "argument 2 of ode_rk45 must be vector",
	callbacks + "model { print(ode_rk45(@slope, [1]', 0, {1}, {1})); }":               "The call needs:\n  vector slope(real, vector, array[] int)",
	callbacks + "model { print(ode_rk45(slope, [1]', 0, {1}, 1, @a)); }":              "argument 6 of ode_rk45 must be data",
	callbacks + "model { print(ode_bdf_tol(slope, [1]', 0, {1}, @a, 1, 9, 1)); }":     "argument 5 of ode_bdf_tol must be data",
	callbacks + "model { print(solve_newton(@slope, [1]', 1)); }":                     "does not fit",
	callbacks + "model { print(ode_rk45(@part_lpmf, [1]', 0, {1})); }":                "because of its suffix",
	callbacks + "model { print(reduce_sum(part_lpmf, @[1], 1, a)); }":                 "must be an array",
	callbacks + "model { print(@integrate_ode_rk45(old, {1.}, 0, {1.}, {a})); }":      "takes 7 or 10 arguments",
	callbacks + "generated quantities { print(reduce_sum(@part_lupmf, {1}, 1, a)); }": "only in the model block",
}

const callbacks = "functions { " +
	"vector slope(real t, vector y, real k) { return k * y; } " +
	"vector slope(real t, vector y, real k, data real c) { return k * y + c; } " +
	"array[] real old(real t, array[] real y, array[] real k, array[] real r, array[] int i) { return y; } " +
	"vector shard(vector shared, vector own, data array[] real r, data array[] int i) { return own; } " +
	"real area(real x, real xc, array[] real k, array[] real r, array[] int i) { return x; } " +
	"real part_lpmf(array[] int y, int from, int to, real rate) { return poisson_lupmf(y | rate); } " +
	"} parameters { real a; } "

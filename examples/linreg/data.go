package main

// Eight patients from the diabetes data of Efron, Hastie, Johnstone and Tibshirani (2004), as
// scikit-learn scales it: x is the serum measurement s5, y is disease progression after a year.
var (
	xs = []float64{0.01482, 0.00784, 0.08450, 0.12902, -0.02953, 0.07912, -0.01812, 0.07341}
	ys = []float64{311, 122, 243, 248, 91, 281, 142, 295}
)

// Package vec holds the vector kernels that the tape and the sampler run on.
package vec

import (
	"math"
	"unsafe"
)

// Fill sets dst[i] = s.
func Fill(dst []float64, s float64) {
	for i := range dst {
		dst[i] = s
	}
}

// Add sets dst[i] = a[i]+b[i].
func Add(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// Sub sets dst[i] = a[i]-b[i].
func Sub(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst[i] = a[i]*b[i].
func Mul(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// Div sets dst[i] = a[i]/b[i].
func Div(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

// Max sets dst[i] = max(a[i],b[i]).
func Max(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

// Min sets dst[i] = min(a[i],b[i]).
func Min(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}

// Scale sets dst[i] = s*x[i].
func Scale(dst []float64, s float64, x []float64) {
	for i := range dst {
		dst[i] = s * x[i]
	}
}

// Affine sets dst[i] = s*x[i]+t.
func Affine(dst []float64, s float64, x []float64, t float64) {
	for i := range dst {
		dst[i] = s*x[i] + t
	}
}

// Axpy sets dst[i] = s*x[i]+y[i].
func Axpy(dst []float64, s float64, x, y []float64) {
	for i := range dst {
		dst[i] = s*x[i] + y[i]
	}
}

// Axpby sets dst[i] = s*x[i]+t*y[i].
func Axpby(dst []float64, s float64, x []float64, t float64, y []float64) {
	for i := range dst {
		dst[i] = s*x[i] + t*y[i]
	}
}

// MulAdd sets dst[i] = a[i]*b[i]+c[i].
func MulAdd(dst []float64, a, b, c []float64) {
	for i := range dst {
		dst[i] = a[i]*b[i] + c[i]
	}
}

// ScaledMul sets dst[i] = s*(a[i]*b[i]).
func ScaledMul(dst []float64, s float64, a, b []float64) {
	for i := range dst {
		dst[i] = s * (a[i] * b[i])
	}
}

// ScalarDiv sets dst[i] = s/x[i].
func ScalarDiv(dst []float64, s float64, x []float64) {
	for i := range dst {
		dst[i] = s / x[i]
	}
}

// MulZero sets dst[i] = choose(a[i]==0,0,a[i]*b[i]).
func MulZero(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = choose(a[i] == 0, 0, a[i]*b[i])
	}
}

// Less sets dst[i] = choose(a[i]<b[i],1,0).
func Less(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = choose(a[i] < b[i], 1, 0)
	}
}

// LessEqual sets dst[i] = choose(a[i]<=b[i],1,0).
func LessEqual(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = choose(a[i] <= b[i], 1, 0)
	}
}

// Equal sets dst[i] = choose(a[i]==b[i],1,0).
func Equal(dst []float64, a, b []float64) {
	for i := range dst {
		dst[i] = choose(a[i] == b[i], 1, 0)
	}
}

// Select sets dst[i] = choose(cond[i]!=0,a[i],b[i]).
func Select(dst []float64, cond, a, b []float64) {
	for i := range dst {
		dst[i] = choose(cond[i] != 0, a[i], b[i])
	}
}

// Lgamma sets dst[i] = lgamma(x[i]).
func Lgamma(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = lgamma(x[i])
	}
}

// Digamma sets dst[i] = ScalarDigamma(x[i]).
func Digamma(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = ScalarDigamma(x[i])
	}
}

// LogNormalCDF sets dst[i] = ScalarLogNormalCDF(x[i]).
func LogNormalCDF(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = ScalarLogNormalCDF(x[i])
	}
}

// ExpNegAbs sets dst[i] = math.Exp(-math.Abs(x[i])).
func ExpNegAbs(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = math.Exp(-math.Abs(x[i]))
	}
}

// Logistic sets dst[i] = choose(x[i]>=0,1,e[i])/(1+e[i]).
func Logistic(dst []float64, x, e []float64) {
	for i := range dst {
		dst[i] = choose(x[i] >= 0, 1, e[i]) / (1 + e[i])
	}
}

// Log sets dst[i] = ScalarLog(x[i]).
func Log(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = ScalarLog(x[i])
	}
}

// Gather sets dst[i] = src[index[i]].
func Gather(dst []float64, src []float64, index []int32) {
	for i := range dst {
		dst[i] = src[index[i]]
	}
}

// Abs sets dst[i] = math.Abs(x[i]).
func Abs(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = math.Abs(x[i])
	}
}

// Sqrt sets dst[i] = math.Sqrt(x[i]).
func Sqrt(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}

// Exp sets dst[i] = math.Exp(x[i]).
func Exp(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = math.Exp(x[i])
	}
}

// Expm1 sets dst[i] = math.Expm1(x[i]).
func Expm1(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = math.Expm1(x[i])
	}
}

// Log1p sets dst[i] = math.Log1p(x[i]).
func Log1p(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = math.Log1p(x[i])
	}
}

// Erf sets dst[i] = math.Erf(x[i]).
func Erf(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = math.Erf(x[i])
	}
}

// Erfc sets dst[i] = math.Erfc(x[i]).
func Erfc(dst []float64, x []float64) {
	for i := range dst {
		dst[i] = math.Erfc(x[i])
	}
}

// Sum returns the sum of x[i].
func Sum(x []float64) float64 {
	sum := 0.0
	for i := range x {
		sum += x[i]
	}
	return sum
}

// Dot returns the sum of a[i]*b[i].
func Dot(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// SumLog returns the sum of ScalarLog(x[i]).
func SumLog(x []float64) float64 {
	sum := 0.0
	for i := range x {
		sum += ScalarLog(x[i])
	}
	return sum
}

// SumLog1p returns the sum of math.Log1p(x[i]).
func SumLog1p(x []float64) float64 {
	sum := 0.0
	for i := range x {
		sum += math.Log1p(x[i])
	}
	return sum
}

// SoftplusSum returns the sum of log(1+exp(x)) and stores the sigmoid of x.
func SoftplusSum(sigmoid, x []float64) float64 {
	sum := 0.0
	for i := range sigmoid {
		v := x[i]
		e := math.Exp(-math.Abs(v))
		sum += max(v, 0) + math.Log1p(e)
		sigmoid[i] = choose(v >= 0, 1, e) / (1 + e)
	}
	return sum
}

// MatVec sets dst[i] to the sum over j of a[j*stride+i]*x[j].
func MatVec(dst, a []float64, stride int, x []float64) {
	clear(dst)
	MatVecAdd(dst, a, stride, x)
}

// MatVecAdd adds to dst[i] the sum over j of a[j*stride+i]*x[j].
func MatVecAdd(dst, a []float64, stride int, x []float64) {
	if len(dst) == 0 {
		return
	}
	for j, s := range x {
		Axpy(dst, s, a[j*stride:], dst)
	}
}

// MatTVecAdd adds to dst[j] the sum over i of a[j*stride+i]*r[i].
func MatTVecAdd(dst, a []float64, stride int, r []float64) {
	if len(r) == 0 {
		return
	}
	for j := range dst {
		dst[j] += Dot(r, a[j*stride:])
	}
}

// ScatterAdd adds src[i] to dst[index[i]] for each i < len(src).
func ScatterAdd(dst, src []float64, index []int32) {
	for i, v := range src {
		dst[index[i]] += v
	}
}

// Aligned returns n zeros on cache lines of their own.
func Aligned(n int) []float64 {
	buf := make([]float64, (n+7)&^7+8)
	skip := int(-uintptr(unsafe.Pointer(&buf[0])) % 64 / 8)
	return buf[skip : skip+n : skip+n]
}

// Path names the kernels in use.
func Path() string { return "portable" }

// ScalarExp returns exp(x).
func ScalarExp(x float64) float64 { return math.Exp(x) }

// ScalarLog returns log(x).
func ScalarLog(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// ScalarLog1p returns log(1+x).
func ScalarLog1p(x float64) float64 { return math.Log1p(x) }

// ScalarDigamma returns the derivative of log Gamma.
func ScalarDigamma(x float64) float64 {
	if x <= 0 {
		if x == math.Floor(x) {
			return math.NaN()
		}
		return ScalarDigamma(1-x) - math.Pi/math.Tan(math.Pi*(x-math.Round(x)))
	}
	shift := 0.0
	for ; x < 10; x++ {
		shift += 1 / x
	}
	w := 1 / (x * x)
	return math.Log(x) - 0.5/x - shift - w*(1.0/12-w*(1.0/120-w*(1.0/252-w*(1.0/240-w*(1.0/132-w*(691.0/32760-w/12))))))
}

// ScalarLogNormalCDF returns the log of the standard normal distribution function.
func ScalarLogNormalCDF(x float64) float64 {
	if x > 0 {
		return math.Log1p(-0.5 * math.Erfc(x/math.Sqrt2))
	}
	if x > -35 {
		return math.Log(0.5 * math.Erfc(-x/math.Sqrt2))
	}
	w := 1 / (x * x)
	return -0.5*x*x - math.Log(-x*math.Sqrt2*math.SqrtPi) + math.Log1p(-w*(1-3*w*(1-5*w*(1-7*w*(1-9*w)))))
}

func lgamma(x float64) float64 {
	v, _ := math.Lgamma(x)
	return v
}

func choose(cond bool, a, b float64) float64 {
	if cond {
		return a
	}
	return b
}

package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/special"
)

// shape tests the skewness and kurtosis of the residuals, without the outliers.
func (e *examination) shape() []Fault {
	// These are the skewness of a Gamma(8), and the excess kurtosis of a StudentT(8).
	const notableSkew, notableKurtosis, lopsided, fewest = 0.7, 1.5, 1.4, 15
	var z []float64
	for i, r := range e.base.residuals {
		if e.base.isFree(i) {
			z = append(z, r/math.Sqrt(1-e.base.leverages[i]))
		}
	}
	if len(z) < fewest {
		return nil
	}
	n := float64(len(z))
	skew, kurtosis := shapeOf(z)
	isSkewed := math.Abs(skew) > notableSkew && math.Abs(skewScore(skew, n)) > -special.NormalQuantile(level/2)
	isHeavy := kurtosis-3 > notableKurtosis && kurtosisScore(kurtosis, n) > -special.NormalQuantile(level)
	if !isSkewed && !isHeavy {
		return nil
	}
	// Heavy tails give a sample skewness by chance, but leave its quantiles symmetric.
	slices.Sort(z)
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, z, nil) }
	reach := math.Log((quantile(0.95) - quantile(0.5)) / (quantile(0.5) - quantile(0.05)))
	if isSkewed && (!isHeavy || reach*math.Copysign(1, skew) > math.Log(lopsided)) {
		f := Fault{Kind: Skew, Size: skew, evidence: n * skew * skew / 6}
		f.Rows = e.furthest(func(i int) bool { return e.base.residuals[i]*skew > 0 })
		side := "above"
		if skew < 0 {
			side = "below"
		}
		f.seen = fmt.Sprintf("the data reach further %s the fit than the model allows, and the residuals have the skewness %s", side, figure(skew))
		return []Fault{f}
	}
	f := Fault{Kind: HeavyTails, Size: kurtosis - 3, Rows: e.furthest(nil), evidence: n * (kurtosis - 3) * (kurtosis - 3) / 24}
	f.seen = fmt.Sprintf("more rows lie far from the fit than the model allows, and the residuals have the excess kurtosis %s", figure(f.Size))
	return []Fault{f}
}

func shapeOf(z []float64) (skew, kurtosis float64) {
	mean, n := stat.Mean(z, nil), float64(len(z))
	var second, third, fourth float64
	for _, v := range z {
		v -= mean
		second += v * v
		third += v * v * v
		fourth += v * v * v * v
	}
	return third / second * math.Sqrt(n/second), n * fourth / (second * second)
}

// skewScore is standard normal for the skewness of n normal values (D'Agostino's transform).
func skewScore(skew, n float64) float64 {
	y := skew * math.Sqrt((n+1)*(n+3)/(6*(n-2)))
	kurtosis := 3 * (n*n + 27*n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9))
	w := math.Sqrt(2*(kurtosis-1)) - 1
	return math.Asinh(y*math.Sqrt((w-1)/2)) / math.Sqrt(math.Log(w)/2)
}

// kurtosisScore is the same for a kurtosis above 3 (Anscombe and Glynn's transform).
func kurtosisScore(kurtosis, n float64) float64 {
	x := (kurtosis - 3*(n-1)/(n+1)) / math.Sqrt(24*n*(n-2)*(n-3)/((n+1)*(n+1)*(n+3)*(n+5)))
	skew := 6 * (n*n - 5*n + 2) / ((n + 7) * (n + 9)) * math.Sqrt(6*(n+3)*(n+5)/(n*(n-2)*(n-3)))
	a := 6 + 8/skew*(2/skew+math.Sqrt(1+4/(skew*skew)))
	return (1 - 2/(9*a) - math.Cbrt((1-2/a)/(1+x*math.Sqrt(2/(a-4))))) / math.Sqrt(2/(9*a))
}

// furthest returns the few tested rows with the largest residuals, among those that count. Nil counts all.
func (e *examination) furthest(counts func(i int) bool) (rows []int) {
	const few = 3
	rows = lowest(few, e.tested, func(i int) float64 {
		if counts != nil && !counts(i) {
			return math.Inf(1)
		}
		return -math.Abs(e.base.residuals[i])
	})
	for k, i := range rows {
		rows[k] = e.rows[i]
	}
	return rows
}

// lowest returns up to so many of the places under end, by their keys. It skips those whose key is +∞.
func lowest(most, end int, key func(int) float64) (places []int) {
	bound := math.Inf(1)
	for i := range end {
		if k := key(i); k < bound {
			at, _ := slices.BinarySearchFunc(places, k, func(j int, k float64) int { return cmp.Compare(key(j), k) })
			places = slices.Insert(places, at, i)
			if len(places) >= most {
				places = places[:most]
				bound = key(places[most-1])
			}
		}
	}
	return places
}

package dist

import (
	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

// kalman writes the filter and smoother of a [StateSpace] as scans. The columns of a step are
// taken one at a time, so no matrix is inverted, and covariances may be singular.
type kalman struct {
	transition, design, shocks     Expr // design has a row for each column of y
	initialMean, initialCovariance Expr
	noiseVariance, mean            Expr
	seriesRank, columns            int
}

func newKalman(p []Expr) kalman {
	k, columns := width(p[0]), rowsOf(p[1]).Size()
	return kalman{
		transition: unnamed(p[0]), design: unnamed(p[1]).Reshape(columns, k), shocks: p[2],
		initialMean: unnamed(p[3]).Broadcast(k), initialCovariance: p[4],
		noiseVariance: unnamed(p[5]).Square().Broadcast(columns), mean: unnamed(p[6]),
		seriesRank: rank(p[1]), columns: columns,
	}
}

// unnamed drops the names of x's axes, so that they pair by position.
func unnamed(x Expr) Expr {
	if !axesOf(x).HasNames() {
		return x
	}
	return ir.As[Expr](ir.Of(x).Renamed(ir.Unnamed(x.Shape()...), ir.Of(zero).Naming()))
}

// A filterPass holds the filter's results, each with the steps along its first axis.
type filterPass struct {
	present                  Expr // 0 where y is missing
	nextMean, nextCovariance Expr // of the state a step later
	surprise, variance       Expr // y less its prediction, and the variance of that; 0 and 1 if missing
	mean, covariance         Expr // of the state, given this step too
	gains                    Expr // a row for each column of y
}

// filter leaves out mean, covariance and gains unless all are asked for.
func (k kalman) filter(y Expr, all bool) filterPass {
	y = unnamed(y)
	present := y.Abs().Less(infinity).Reshape(-1, k.columns)
	centred := autodiff.Where(present, y.Sub(k.mean).Reshape(-1, k.columns), zero)
	results, err := autodiff.ScanMany(func(states, rows []Expr) []Expr {
		mean, covariance := states[0], states[1]
		var surprises, variances, gains []Expr
		for j := range k.columns {
			design, counts := k.design.At(j), rows[1].At(j)
			cross := covariance.MatMul(design)
			surprise := counts.Mul(rows[0].At(j).Sub(design.Dot(mean)))
			variance := counts.Mul(design.Dot(cross).Add(k.noiseVariance.At(j))).Add(counts.OneMinus())
			gain := cross.Mul(counts.Div(variance))
			mean, covariance = mean.Add(gain.Mul(surprise)), covariance.Sub(gain.Outer(cross))
			surprises, variances, gains = append(surprises, surprise), append(variances, variance), append(gains, gain)
		}
		// An explosive transition would make an asymmetry from rounding grow.
		next := k.transition.MatMul(covariance).MatMul(k.transition.T()).Add(k.shocks)
		results := []Expr{k.transition.MatMul(mean), next.Add(next.T()).Scale(0.5), autodiff.Concat(surprises...), autodiff.Concat(variances...)}
		if all {
			results = append(results, mean, covariance, autodiff.Stack(gains...))
		}
		return results
	}, []Expr{k.initialMean, k.initialCovariance}, centred, present)
	if rank(y) != k.seriesRank {
		err = errOneSeries
	}
	results = padded(results, err, 7)
	return filterPass{present, results[0], results[1], results[2], results[3], results[4], results[5], results[6]}
}

// padded returns count results, all of which hold err if there is one.
func padded(results []Expr, err error, count int) []Expr {
	all := make([]Expr, count)
	copy(all, results)
	if err != nil {
		for i := range all {
			all[i] = refuse("StateSpace", err)
		}
	}
	return all
}

func (k kalman) logDensity(y Expr) Expr {
	f := k.filter(y, false)
	misfit := f.surprise.Square().Div(f.variance).Add(f.variance.Log()).Sum()
	// An infinite value is not missing, but impossible.
	possible := y.Abs().Eq(infinity).Sum().Eq(zero)
	return misfit.Scale(-0.5).Sub(f.present.Sum().Scale(logSqrt2Pi)).Add(possible.Log())
}

func (k kalman) filtered(y Expr) (mean, variance Expr) {
	f := k.filter(y, true)
	variances := make([]Expr, width(f.mean))
	for i := range variances {
		variances[i] = column(column(f.covariance, i), i)
	}
	return f.mean, autodiff.StackCols(variances...)
}

// smoothed runs backwards with the score r and information N that later steps hold about the state:
// its mean is then m + P·r and its covariance P − P·N·P, where m and P are the filter's.
//
// That difference cancels if the start is vague. So the filter gets a narrow start, and the rest is
// a shift δ of the initial mean, which moves a smoothed state by B·δ and is integrated out last.
func (k kalman) smoothed(y Expr) (mean, variance Expr) {
	k, vague := k.narrowed()
	f, states := k.filter(y, true), width(k.transition)
	backwards := func(x Expr) Expr { return x.Gather(reversed(counting(y.Shape()[0]))) }
	results, err := autodiff.ScanMany(func(later, rows []Expr) []Expr {
		mean, covariance, gains, surprises, precisions, shift := rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]
		score, information := k.transition.T().MatMul(later[0]), k.transition.T().MatMul(later[1]).MatMul(k.transition)
		explained := covariance.MatMul(information)
		mean = mean.Add(covariance.MatMul(score))
		variance := covariance.Diagonal().Sub(explained.Mul(covariance).RowSums())
		for j := k.columns - 1; j >= 0; j-- {
			design, precision := k.design.At(j), precisions.At(j)
			kept := gains.At(j).Outer(design).Neg().AddDiag(one)
			score = design.Mul(surprises.At(j).Mul(precision)).Add(kept.T().MatMul(score))
			information = design.Outer(design).Mul(precision).Add(kept.T().MatMul(information).MatMul(kept))
		}
		return []Expr{score, information, mean, variance, shift.Sub(explained.MatMul(shift))}
	}, []Expr{zero.Broadcast(states), zero.Broadcast(states, states)},
		backwards(f.mean), backwards(f.covariance), backwards(f.gains), backwards(f.surprise), backwards(f.present.Div(f.variance)),
		backwards(k.shifts(f.gains)))
	results = padded(results, err, 5)
	score, information, b := results[0].At(-1), results[1].At(-1), results[4].Reshape(-1, states)
	weighted := b.MatMul(vague.MatMul(information).AddDiag(one).Solve(vague)) // B times δ's posterior covariance
	mean = results[2].Add(weighted.MatMul(score).Reshape(-1, states))
	variance = results[3].Add(weighted.Mul(b).RowSums().Reshape(-1, states))
	return backwards(mean), backwards(variance)
}

// narrowed returns the model with a start no wider than its noise and shocks, and the covariance that it took away.
func (k kalman) narrowed() (narrow kalman, rest Expr) {
	whole := k.initialCovariance
	usual, initial := k.noiseVariance.Sum().Add(k.shocks.Diagonal().Sum()), whole.Diagonal().Sum()
	share := autodiff.Where(usual.Greater(zero).Mul(usual.Less(initial)), usual.Div(initial), one)
	k.initialCovariance = whole.Mul(share)
	return k, whole.Mul(share.OneMinus())
}

// shifts returns the derivative of each step's filtered mean by the initial mean.
func (k kalman) shifts(gains Expr) Expr {
	results, err := autodiff.ScanMany(func(states, rows []Expr) []Expr {
		shift := states[0]
		for j := range k.columns {
			shift = shift.Sub(rows[0].At(j).Outer(shift.T().MatMul(k.design.At(j))))
		}
		return []Expr{k.transition.MatMul(shift), shift}
	}, []Expr{one.Broadcast(width(k.transition)).Diag()}, gains)
	return padded(results, err, 2)[1]
}

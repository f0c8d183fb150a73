package diagnostics

import (
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// HDIMass is the share of the draws inside a [Row]'s interval.
const HDIMass = mixing.IntervalMass

// Row holds the figures for one scalar, or one element of a variable.
type Row struct {
	Name string
	Role trace.Role
	// Angle says that Mean is a circular mean, and that the other figures are those
	// of the draws unwrapped about it. The interval may then reach past ±π.
	Angle bool

	Mean, SD         float64
	HDILow, HDIHigh  float64 // the narrowest interval holding HDIMass of the draws
	MCSEMean, MCSESD float64 // Monte Carlo standard errors of Mean and SD
	BulkESS, TailESS float64
	RHat             float64

	// Undefined is nil if every figure has a value. Otherwise it says why some
	// are NaN, and matches ErrUndefined.
	Undefined error
}

func rowOf(f mixing.Figures) Row {
	return Row{
		Mean: f.Mean, SD: f.SD, HDILow: f.HDILow, HDIHigh: f.HDIHigh, MCSEMean: f.MCSEMean, MCSESD: f.MCSESD,
		BulkESS: f.BulkESS, TailESS: f.TailESS, RHat: f.RHat, Undefined: f.Undefined,
	}
}

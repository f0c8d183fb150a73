package formula

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A chanceLink relates a probability to a linear predictor.
type chanceLink struct {
	name string
	// of is the link function, and logit takes its value to the log odds.
	of    func(p float64) float64
	logit func(eta expr) expr
	// noiseSD is that of the latent noise whose distribution function the link inverts.
	noiseSD float64
}

// logisticSD is that of the noise which a logit link implies.
var logisticSD = math.Pi / math.Sqrt(3)

// The log odds are formed from the logs of both tails, so that neither rounds to 0.
var (
	logitLink = &chanceLink{
		name: "logit", noiseSD: logisticSD,
		of:    func(p float64) float64 { return math.Log(p / (1 - p)) },
		logit: func(eta expr) expr { return eta },
	}
	probitLink = &chanceLink{
		name: "probit", noiseSD: 1,
		of:    distuv.UnitNormal.Quantile,
		logit: func(eta expr) expr { return eta.LogNormalCDF().Sub(eta.Neg().LogNormalCDF()) },
	}
	cloglogLink = &chanceLink{
		name: "cloglog", noiseSD: math.Pi / math.Sqrt(6),
		of:    func(p float64) float64 { return math.Log(-math.Log1p(-p)) },
		logit: func(eta expr) expr { return eta.Exp().Neg().Log1mExp().Add(eta.Exp()) },
	}

	chanceLinks = []*chanceLink{logitLink, probitLink, cloglogLink}
)

// onLinkScale puts the mean of count responses on the scale of the linear predictor.
func (d *Design) onLinkScale(total, count float64) float64 {
	if d.link == nil || d.link == logitLink || d.family == ordinal {
		return d.family.link(total, count)
	}
	return d.link.of((total + 0.5) / (count + 1))
}

// leastScale is the least variation to expect on the scale of the linear predictor.
func (d *Design) leastScale() float64 {
	if d.link != nil {
		return d.link.noiseSD
	}
	return d.family.leastScale
}

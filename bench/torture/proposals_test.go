package torture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

// A proposal draws a target's parameters from something near their posterior.
type proposal func(s *simulator) []float64

// A simulator draws, and sums the log density of what it drew, up to a constant.
type simulator struct {
	*stream.Stream
	logDensity float64
	// conjugate marks exact draws that may round to an edge, where they cannot be weighed.
	conjugate bool
}

func (s *simulator) normal(mean, sd float64) float64 { return s.normals(1, mean, sd)[0] }

func (s *simulator) normals(n int, mean, sd float64) []float64 {
	x := make([]float64, n)
	s.logDensity -= s.Normals(x)/2 + float64(n)*math.Log(sd)
	floats.Scale(sd, x)
	floats.AddConst(mean, x)
	return x
}

func (s *simulator) scaled(sds []float64) []float64 {
	x := s.normals(len(sds), 0, 1)
	floats.Mul(x, sds)
	return x
}

func (s *simulator) between(low, high float64) float64 { return low + (high-low)*s.Float64() }

func (s *simulator) student(nu, location, scale float64) float64 {
	return s.from(distuv.StudentsT{Nu: nu, Mu: location, Sigma: scale, Src: s.Rand})
}

func (s *simulator) from(d distuv.RandLogProber) float64 {
	x := d.Rand()
	s.logDensity += d.LogProb(x)
	return x
}

// logGamma draws the log of a Gamma(shape, 1) without underflow.
func (s *simulator) logGamma(shape float64) float64 {
	x := math.Log(distuv.Gamma{Alpha: shape + 1, Beta: 1, Src: s.Rand}.Rand()) - s.ExpFloat64()/shape
	s.logDensity += shape*x - math.Exp(x)
	return x
}

// exp transforms a draw, with its Jacobian.
func (s *simulator) exp(x float64) float64 {
	s.logDensity -= x
	return math.Exp(x)
}

// sinh transforms a draw, with its Jacobian.
func (s *simulator) sinh(x float64) float64 {
	s.logDensity -= math.Log(math.Cosh(x))
	return math.Sinh(x)
}

// withSum draws n standard normals, given their sum.
func (s *simulator) withSum(n int, sum float64) []float64 {
	z := make([]float64, n)
	s.Normals(z)
	floats.AddConst(-floats.Sum(z)/float64(n), z)
	s.logDensity -= floats.Dot(z, z) / 2
	floats.AddConst(sum/float64(n), z)
	return z
}

// either draws n coordinates from one of two normals, with even chances.
func (s *simulator) either(n int, meanA, sdA, meanB, sdB float64) []float64 {
	if s.Float64() < 0.5 {
		meanA, sdA, meanB, sdB = meanB, sdB, meanA, sdA
	}
	x := (&simulator{Stream: s.Stream}).normals(n, meanA, sdA)
	both := make([]float64, 2)
	for _, v := range x {
		both[0] += logNormal(v, meanA, sdA)
		both[1] += logNormal(v, meanB, sdB)
	}
	s.logDensity += floats.LogSumExp(both)
	return x
}

// among puts a draw at x[at], and standard normals elsewhere.
func (s *simulator) among(n, at int, draw ...float64) []float64 {
	return slices.Insert(s.normals(n-len(draw), 0, 1), at, draw...)
}

// given draws a normal's mean from its prior and one datum y with the given sd.
func (s *simulator) given(mean, priorSD, y, sd float64) float64 {
	share := 1 / (1 + square(sd/priorSD))
	return s.normal(mean+share*(y-mean), sd*math.Sqrt(share))
}

// effects draws mu, tau and the group means of a hierarchy.
func (s *simulator) effects(h hierarchy, mu, tau float64) []float64 {
	x := []float64{mu, tau}
	for i, y := range h.y {
		x = append(x, s.given(mu, tau, y, h.se[i]))
	}
	return x
}

// along draws a curve's place from its prior, and then a height that suits it.
func (s *simulator) along(c curve) []float64 {
	place := s.between(0, float64(len(c.y)-1))
	mean, sd, _ := c.given(place)
	return []float64{place, s.normal(mean, 1.2*sd)}
}

// from returns the x for which R·x = z.
func (r rotation) from(z []float64) []float64 {
	x := make([]float64, len(z))
	for i, row := range r {
		floats.AddScaled(x, z[i], row)
	}
	return x
}

var (
	turn3, turn10, turn20 = cosines(3), cosines(10), cosines(20)
	scales10000           = geometric(10000, 0.3, 3)
	groups1000            = manyGroups()

	turn4, turn5, turn8            = cosines(4), cosines(5), cosines(8)
	batchYields, steps60, walk1000 = yields(), twoSteps(), noisyWalk()
	line40                         = faintLine()
	expected1000, cases1000        = areaCounts()
)

var proposals = map[string]proposal{
	"wide_tail":            func(s *simulator) []float64 { return s.either(1, 0, 1, 0, 120) },
	"wide_tail_rotated":    func(s *simulator) []float64 { return turn10.from(s.among(10, 3, s.either(1, 0, 1, 0, 40)...)) },
	"wide_tail_among_100":  func(s *simulator) []float64 { return s.among(100, 37, s.either(1, 0, 1, 0, 60)...) },
	"wide_tail_everywhere": func(s *simulator) []float64 { return s.either(5, 0, 1, 0, 11) },
	"cauchy": func(s *simulator) []float64 {
		return tabulate(3, func(float64) float64 { return s.student(1, 0, 1.5) })
	},
	"multivariate_t": func(s *simulator) []float64 {
		x, squares := make([]float64, 20), 3.0
		for i := range x {
			x[i] = s.student(float64(3+i), 0, math.Sqrt(squares/float64(3+i)))
			squares += x[i] * x[i]
		}
		return x
	},
	"inverse_regression": func(s *simulator) []float64 {
		slope := s.either(1, 0.9, 0.5, 0, 0.1)[0]
		return []float64{slope, s.given(0, 50, 2/slope, 0.5/math.Abs(slope))}
	},

	"plateau":    func(s *simulator) []float64 { return s.among(2, 0, s.either(1, 0, 1, 100, 70)...) },
	"saturation": func(s *simulator) []float64 { return s.either(1, 0.2, 0.4, 5, 10) },
	"vanishing_scale": func(s *simulator) []float64 {
		x := s.either(1, 0.2, 0.4, -5, 10)
		for _, y := range noise(20) {
			x = append(x, s.given(0, math.Exp(x[0]), 1.65*y, 1))
		}
		return x
	},

	"central_spike": func(s *simulator) []float64 { return s.among(2, 1, s.either(1, 0, 0.01, 0, 1.2)...) },
	"offset_spike":  func(s *simulator) []float64 { return s.either(3, 1, 0.1, 0, 1.1) },
	"spike_and_slab": func(s *simulator) []float64 {
		return tabulate(5, func(y float64) float64 { return s.either(1, 0, 0.05, 0.8*y, 1)[0] })
	},

	"twisted_normal": func(s *simulator) []float64 {
		x := s.normal(0, 12)
		return s.among(8, 0, x, s.normal(0.1*x*x, 1.2))
	},
	"rosenbrock": func(s *simulator) []float64 {
		x := s.normal(1, 1)
		return []float64{x, s.normal(x*x, 0.12)}
	},
	"ring": func(s *simulator) []float64 {
		r, angle := s.normal(10, 0.25), s.between(0, 2*math.Pi)
		s.logDensity -= math.Log(r)
		return []float64{r * math.Cos(angle), r * math.Sin(angle)}
	},
	"product": func(s *simulator) []float64 {
		a := s.normal(1, 2)
		return []float64{a, s.given(3, 3, 2/a, 0.4/math.Abs(a))}
	},

	"neals_funnel": func(s *simulator) []float64 {
		v := s.normal(0, 4)
		return append([]float64{v}, s.normals(9, 0, math.Exp(v/2))...)
	},
	"eight_schools_centred": func(s *simulator) []float64 {
		return s.effects(eightSchools, s.normal(4, 4), s.exp(s.student(10, 0.5, 1.8)))
	},
	"precise_groups_noncentred": func(s *simulator) []float64 {
		x := s.effects(preciseGroups, s.normal(2, 3), s.exp(s.normal(1.3, 0.6)))
		floats.AddConst(-x[0], x[2:])
		floats.Scale(1/x[1], x[2:])
		s.logDensity += 5 * math.Log(x[1])
		return x
	},

	"stiff_sum":      func(s *simulator) []float64 { return s.withSum(200, s.normal(0, 0.0012)) },
	"rotated_scales": func(s *simulator) []float64 { return turn20.from(s.scaled(geometric(20, 0.055, 5.5))) },
	"mixed_units":    func(s *simulator) []float64 { return s.scaled(geometric(7, 1.2e-2, 1.2e4)) },
	"uncentred_regression": func(s *simulator) []float64 {
		logSigma := s.student(10, 0, 0.3)
		b := s.normal(0.33, 0.07*math.Exp(logSigma))
		return []float64{s.normal(291*(0.3-b), 0.4*math.Exp(logSigma)), b, logSigma}
	},
	"sum_of_rates": func(s *simulator) []float64 {
		total, share := s.normal(44, 4), s.between(0, 1)
		s.logDensity -= math.Log(total)
		return []float64{total * share, total * (1 - share)}
	},

	"near_modes":      func(s *simulator) []float64 { return s.either(2, -1, 1.2, 2.5, 0.8) },
	"far_modes":       func(s *simulator) []float64 { return s.either(2, -6, 1.2, 6, 1.2) },
	"remote_mode":     func(s *simulator) []float64 { return s.either(1, 0, 1.2, 25, 2.4) },
	"tall_empty_mode": func(s *simulator) []float64 { return s.either(10, -0.5, 0.5, 5, 2.1) },
	"distant_data": func(s *simulator) []float64 {
		mean := s.either(1, 120, 0.35, 30, 20)[0]
		return []float64{mean, s.student(10, math.Log(math.Hypot(1, mean-120)), 0.2)}
	},
	"prior_data_conflict": func(s *simulator) []float64 { return []float64{s.student(2, 10, 10)} },
	"frequency": func(s *simulator) []float64 {
		// A Cauchy, kept only within the prior's range.
		for {
			s.logDensity = 0
			if omega := s.student(1, 2.2, 0.1); omega > 0 && omega < 3 {
				return []float64{omega}
			}
		}
	},

	"oblique_wall": func(s *simulator) []float64 { return turn3.from(s.among(3, 0, math.Abs(s.normal(0, 1.3)))) },
	"uniform_top":  func(s *simulator) []float64 { return []float64{70 + math.Abs(s.student(2, 0, 15))} },
	"pareto_minimum": func(s *simulator) []float64 {
		return []float64{s.between(0, 3.1), s.exp(s.normal(0.5, 0.6))}
	},
	"poisson_rates": func(s *simulator) []float64 { return s.normals(10, 170, 5.2) },
	"deadline":      func(s *simulator) []float64 { return []float64{2025 + s.exp(s.normal(1.1, 0.3))} },

	"log_gamma": func(s *simulator) []float64 { return tabulate(4, func(float64) float64 { return s.logGamma(0.04) }) },
	"vague_gamma": func(s *simulator) []float64 {
		s.conjugate = true
		return []float64{math.Exp(s.logGamma(0.001)) / 5.001}
	},
	"vague_beta": func(s *simulator) []float64 {
		s.conjugate = true
		return []float64{1 / (1 + math.Exp(s.logGamma(0.001)-s.logGamma(8.001)))}
	},

	"normal_10000":         func(s *simulator) []float64 { return s.scaled(scales10000) },
	"wide_tail_among_2000": func(s *simulator) []float64 { return s.among(2000, 1234, s.either(1, 0, 1, 0, 25)...) },
	"autoregression_1000": func(s *simulator) []float64 {
		x := s.normals(1000, 0, 1)
		for t := 1; t < len(x); t++ {
			x[t] = 0.9*x[t-1] + math.Sqrt(0.19)*x[t]
		}
		return x
	},
	"hierarchy_1000": func(s *simulator) []float64 {
		return s.effects(groups1000, s.normal(1, 0.06), s.exp(s.normal(math.Log(0.7), 0.1)))
	},

	"herd_size": func(s *simulator) []float64 {
		size := 47 + s.exp(s.normal(4.8, 1.8))
		return []float64{size, s.from(distuv.Beta{Alpha: 160, Beta: 4*size - 155, Src: s.Rand})}
	},
	"lopsided_tail": func(s *simulator) []float64 { return s.among(6, 2, s.student(1, 0.3, 1.2)) },
	"overdispersion": func(s *simulator) []float64 {
		return []float64{s.exp(s.student(5, 1.6, 0.25)), s.exp(s.either(1, 1.5, 1.5, 6, 7)[0])}
	},
	"terraces": func(s *simulator) []float64 { return s.among(3, 1, s.either(1, 1, 2, 12, 9)...) },
	"horseshoe": func(s *simulator) []float64 {
		x := make([]float64, 10)
		for i, y := range []float64{0.1, -1.2, 2.5, 3.5, 6} {
			x[i] = s.exp(s.student(6, []float64{-0.2, 0, 1, 2.4, 3.3}[i], []float64{1.4, 1.5, 1.8, 1.2, 0.7}[i]))
			x[5+i] = s.given(0, 1, y/(0.2*x[i]), 1/(0.2*x[i]))
		}
		return x
	},
	"spectral_line": func(s *simulator) []float64 { return s.along(line40) },
	"enzyme_kinetics": func(s *simulator) []float64 {
		half := s.exp(s.student(6, 3.3, 0.8))
		return []float64{s.exp(s.normal(math.Log(0.45*(half+4.7)), 0.05)), half}
	},
	"helix": func(s *simulator) []float64 {
		t := s.normal(0, 4)
		return []float64{t, s.normal(2*math.Cos(t), 0.3), s.normal(2*math.Sin(t), 0.3)}
	},
	"variance_components": func(s *simulator) []float64 {
		between, within := s.exp(s.normal(-2, 3)), s.exp(s.student(8, 0, 0.45))
		x := []float64{between, within, s.normal(stat.Mean(batchYields, nil), 1.2*math.Sqrt((between+within/4)/6))}
		for rows := range slices.Chunk(batchYields, 4) {
			x = append(x, s.given(x[2], math.Sqrt(between), stat.Mean(rows, nil), math.Sqrt(within/4)))
		}
		return x
	},
	"hourglass": func(s *simulator) []float64 {
		x := s.normal(0.5, 1.4)
		return append([]float64{x}, s.normals(5, 0, 1.1*math.Hypot(0.1, x))...)
	},
	"errors_in_variables": func(s *simulator) []float64 {
		x := []float64{s.student(4, 1.3, 0.7), math.Abs(s.normal(0, 1.6))}
		measured, y := mismeasured()
		for i, w := range measured {
			x = append(x, s.given(w/2, math.Sqrt(0.5), y[i]/x[0], x[1]/math.Abs(x[0])))
		}
		return x
	},
	"crossed_ridges": func(s *simulator) []float64 {
		return turn4.from(slices.Concat(s.either(1, 0, 0.2, 0, 6), s.either(1, 0, 0.2, 0, 6), s.normals(2, 0, 1)))
	},
	"outlying_cluster": func(s *simulator) []float64 {
		return []float64{s.either(1, 2, 0.3, 4.5, 3)[0], s.exp(s.either(1, -0.6, 0.5, 1.1, 0.5)[0])}
	},
	"change_point": func(s *simulator) []float64 {
		x := s.along(steps60)
		return append(x, s.normal(stat.Mean(steps60.y, nil)-x[1]*(59.5-x[0])/60, 0.16))
	},
	"egg_crate": func(s *simulator) []float64 {
		return tabulate(3, func(float64) float64 {
			// A well by its number, then a place within it.
			well := math.Round((&simulator{Stream: s.Stream}).normal(0, 1.5))
			s.logDensity += math.Log(distuv.UnitNormal.CDF((well+0.5)/1.5) - distuv.UnitNormal.CDF((well-0.5)/1.5))
			within := math.Atan(s.student(1, 0, 0.45))
			s.logDensity -= 2 * math.Log(math.Cos(within))
			return math.Pi*well + within
		})
	},
	"exceedances": func(s *simulator) []float64 {
		shape := s.between(-1, 1)
		return []float64{shape, max(0, -shape*slices.Max(excesses())) + s.exp(s.student(5, min(0.4, 0.5+3.5*shape), 0.7))}
	},
	"mesa": func(s *simulator) []float64 {
		return turn8.from(tabulate(8, func(float64) float64 { return s.between(-1.25, 1.25) }))
	},
	"separation": func(s *simulator) []float64 {
		v := s.student(6, 3, 1.2)
		return []float64{s.sinh(s.student(4, 0.7-v, 0.7)), s.sinh(v)}
	},
	"sinh_arcsinh": func(s *simulator) []float64 {
		return turn5.from(tabulate(5, func(float64) float64 { return s.sinh(s.normal(1.7, 1.25)) }))
	},
	"local_level_1000": func(s *simulator) []float64 {
		step := s.exp(s.normal(math.Log(0.3), 0.15))
		means, variances, _ := walk1000.filter(step)
		levels := make([]float64, 1000)
		levels[999] = s.normal(means[999], math.Sqrt(variances[999]))
		for t := 998; t >= 0; t-- {
			levels[t] = s.given(means[t], math.Sqrt(variances[t]), levels[t+1], step)
		}
		return append([]float64{step}, levels...)
	},
	"small_areas_1000": func(s *simulator) []float64 {
		x := []float64{s.exp(s.normal(math.Log(0.7), 0.15))}
		for i, y := range cases1000 {
			x = append(x, s.from(distuv.Gamma{Alpha: x[0] + y, Beta: x[0] + expected1000[i], Src: s.Rand}))
		}
		return x
	},
	"common_factor_3000": func(s *simulator) []float64 {
		return s.withSum(3000, -5*math.Sqrt(3000)*s.logGamma(0.8))
	},
}

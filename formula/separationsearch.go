package formula

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/cone"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A preference says that a row's likelihood never falls as one of its scores gains on another.
// Coefficients are separated if they can move so that every preference gains or stays, and
// some gain: the likelihood then has no maximum (Albert and Anderson).
type preference struct {
	row         int32
	plus, minus int16
}

// A row's scores are its linear predictors, then the cutpoints, which all rows share, or else this constant.
const fixedScore = -1

// A search looks for such a move among some columns. A move has the coefficients of each
// linear predictor, for columns of a like size, and then the cutpoints.
type search struct {
	*outcomes
	columns         []column
	centres, scales []float64
	scores          [][]float64
}

func (o *outcomes) newSearch(columns []column) *search {
	s := &search{outcomes: o, columns: columns, scores: newColumns(o.linears, len(o.classes))}
	isCentred := o.cutpoints > 0 || slices.ContainsFunc(columns, func(c column) bool { return c.values == nil })
	for _, c := range columns {
		centre, scale := 0.0, 1.0
		if c.values != nil {
			low, high := floats.Min(c.values), floats.Max(c.values)
			if isCentred && (low > 0 || high < 0) {
				centre = low/2 + high/2
			}
			scale = cmp.Or(max(high-centre, centre-low), 1)
		}
		s.centres = append(s.centres, centre)
		s.scales = append(s.scales, scale)
	}
	return s
}

func (s *search) dim() int { return s.linears*len(s.columns) + s.cutpoints }

// gaining returns the rows that some move fits ever better, or nil if there is no such move.
func (s *search) gaining() (rows []int) {
	const mostMoves = 20
	gains := make([]bool, len(s.preferences))
	for range mostMoves {
		if !s.findMove(gains) {
			break
		}
	}
	for k, p := range s.preferences {
		if gains[k] {
			rows = append(rows, int(p.row))
		}
	}
	return slices.Compact(rows)
}

// findMove marks the preferences that gain by a move, if any do that are not yet marked. It
// narrows the cone by a few of the broken preferences at a time, so it reads all rows only a few times.
func (s *search) findMove(gains []bool) (found bool) {
	const mostRounds, perDimension, slack = 100, 4, 100 * cone.Tolerance
	projection := cone.New(s.total(gains))
	for range mostRounds {
		move := projection.Point()
		if move == nil {
			return false
		}
		tolerance := slack * floats.Norm(move, 2) * math.Sqrt(float64(s.dim()))
		gain := s.gainsOf(move)
		var broken []int32
		worst, lowest := -1, -tolerance
		for k, p := range s.preferences {
			if g := gain(p); g < -tolerance {
				broken = append(broken, int32(k))
				if g < lowest {
					worst, lowest = k, g
				}
			}
		}
		if worst < 0 {
			for k, p := range s.preferences {
				if !gains[k] && gain(p) > 10*tolerance {
					gains[k], found = true, true
				}
			}
			return found
		}
		added := [][]float64{s.vector(s.preferences[worst])}
		for i, count := 0, min(len(broken), perDimension*s.dim()+50); i < count; i++ {
			added = append(added, s.vector(s.preferences[broken[i*len(broken)/count]]))
		}
		projection.Narrow(added...)
	}
	return false
}

// gainsOf returns how much each preference gains by a move.
func (s *search) gainsOf(move []float64) func(preference) float64 {
	for b, scores := range s.scores {
		clear(scores)
		constant := 0.0
		for j, c := range s.columns {
			slope := move[b*len(s.columns)+j] / s.scales[j]
			if c.values == nil {
				constant += slope
				continue
			}
			constant -= slope * s.centres[j]
			vec.Axpy(scores, slope, c.values, scores)
		}
		vec.Affine(scores, 1, scores, constant)
	}
	cutpoints := move[s.dim()-s.cutpoints:]
	score := func(row int32, which int) float64 {
		if which == fixedScore {
			return 0
		} else if which < s.linears {
			return s.scores[which][row]
		}
		return cutpoints[which-s.linears]
	}
	return func(p preference) float64 { return score(p.row, int(p.plus)) - score(p.row, int(p.minus)) }
}

// vector returns the a for which a preference gains a·move.
func (s *search) vector(p preference) []float64 {
	a := make([]float64, s.dim())
	p.eachScore(func(which int, sign float64) {
		if which >= s.linears {
			a[s.dim()-s.cutpoints+which-s.linears] = sign
			return
		}
		for j, c := range s.columns {
			x := 1.0
			if c.values != nil {
				x = (c.values[p.row] - s.centres[j]) / s.scales[j]
			}
			a[which*len(s.columns)+j] = sign * x
		}
	})
	return a
}

// total returns the sum of the vectors of the preferences that are not left out.
func (s *search) total(leftOut []bool) []float64 {
	total := make([]float64, s.dim())
	for _, weights := range s.scores {
		clear(weights)
	}
	for k, p := range s.preferences {
		p.eachScore(func(which int, sign float64) {
			switch {
			case leftOut[k]:
			case which >= s.linears:
				total[s.dim()-s.cutpoints+which-s.linears] += sign
			default:
				s.scores[which][p.row] += sign
			}
		})
	}
	for b, weights := range s.scores {
		sum := vec.Sum(weights)
		for j, c := range s.columns {
			total[b*len(s.columns)+j] = sum
			if c.values != nil {
				total[b*len(s.columns)+j] = (vec.Dot(weights, c.values) - sum*s.centres[j]) / s.scales[j]
			}
		}
	}
	return total
}

func (p preference) eachScore(visit func(which int, sign float64)) {
	if p.plus != fixedScore {
		visit(int(p.plus), 1)
	}
	if p.minus != fixedScore {
		visit(int(p.minus), -1)
	}
}

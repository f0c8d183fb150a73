package diagnostics

import (
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/inference/mixing"
)

// divergenceLocator finds the parameters in one of whose tails the divergent
// draws gather, such as the scale at the neck of a funnel.
type divergenceLocator struct {
	places  []int     // of the divergent draws
	offsets []float64 // by column: their mean rank as a share, less a half
}

// maxLocatedDraws is plenty to place the divergences, and bounds the work.
const maxLocatedDraws = 200

func newDivergenceLocator(all []int, width int) *divergenceLocator {
	l := &divergenceLocator{offsets: make([]float64, width)}
	for i := 0; i < len(all); i += 1 + len(all)/maxLocatedDraws {
		l.places = append(l.places, all[i])
	}
	return l
}

// observe may be called concurrently for different columns.
func (l *divergenceLocator) observe(column int, draws []float64, sorted []mixing.Entry) {
	for _, place := range l.places {
		v := draws[place]
		below, upTo := mixing.CountUpTo(sorted, math.Nextafter(v, math.Inf(-1))), mixing.CountUpTo(sorted, v)
		share := float64(below+upTo) / float64(2*len(sorted))
		l.offsets[column] += (share - 0.5) / float64(len(l.places))
	}
}

// suspects returns the rows whose divergent draws are, on average, in an outer
// third of the draws, and further out than chance would put any row's.
func (l *divergenceLocator) suspects(rows []Row) phrase.Suspects {
	// The mean of d uniform shares is sub-Gaussian with variance 1/(12d).
	const falseLeads = 0.05
	chance := math.Sqrt(2 * math.Log(2*float64(len(rows))/falseLeads) / (12 * float64(len(l.places))))
	var found phrase.Suspects
	for column, offset := range l.offsets {
		if math.Abs(offset) > max(chance, 1.0/6) {
			side := "high"
			if offset < 0 {
				side = "low"
			}
			found.AddWithDetail(rows[column].Name, math.Abs(offset), side+" values")
		}
	}
	return found
}

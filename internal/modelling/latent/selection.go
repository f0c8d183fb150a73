package latent

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// A selection lists places in a vector. Effects mostly lie side by side, so it copies them in runs where that is faster.
type selection struct {
	places []int32
	runs   []span // nil if they are too short
}

func newSelection(places []int32) selection {
	var runs []span
	for k, i := range places {
		if k > 0 && i == places[k-1]+1 {
			runs[len(runs)-1].length++
		} else {
			runs = append(runs, span{int(i), 1})
		}
	}
	if len(runs)*shortestRun > len(places) {
		runs = nil
	}
	return selection{places, runs}
}

// read copies the selected elements of a vector to dst.
func (s *selection) read(dst, vector []float64) {
	if s.runs == nil {
		vec.Gather(dst[:len(s.places)], vector, s.places)
	}
	for _, r := range s.runs {
		dst = dst[copy(dst, r.of(vector)):]
	}
}

// write is the reverse.
func (s *selection) write(vector, src []float64) {
	if s.runs == nil {
		for k, i := range s.places {
			vector[i] = src[k]
		}
	}
	for _, r := range s.runs {
		src = src[copy(r.of(vector), src):]
	}
}

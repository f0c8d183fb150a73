package sparse

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// A spread says where each lane of a batch reads or writes.
type spread struct {
	at          []int32
	consecutive bool
}

func newSpread(at []int32) spread {
	for lane, k := range at {
		if k != at[0]+int32(lane) {
			return spread{at: at}
		}
	}
	return spread{at, true}
}

// get returns the elements of src for as many lanes as room has, from a given one.
func (s *spread) get(src []float64, from int, room []float64) []float64 {
	if s.consecutive {
		return src[s.at[from]:][:len(room)]
	}
	vec.Gather(room, src, s.at[from:])
	return room
}

// addProducts adds a·b to the elements of dst for as many lanes as a has, from a given one.
func (s *spread) addProducts(dst []float64, from int, a, b, room []float64) {
	if s.consecutive {
		run := dst[s.at[from]:][:len(a)]
		vec.MulAdd(run, a, b, run)
		return
	}
	vec.Mul(room[:len(a)], a, b)
	vec.ScatterAdd(dst, room[:len(a)], s.at[from:])
}

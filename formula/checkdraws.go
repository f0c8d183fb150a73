package formula

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// mostCheckedValues bounds the draws that the checks keep in memory, at 32 MiB. They read only a few of a wide model's.
const mostCheckedValues = 1 << 22

// A thinned source has one draw in each step. It serves only to be read draw by draw.
type thinned struct {
	trace.Source
	step int
}

func fewEnough(draws trace.Source) trace.Source {
	const fewestInAChain = 10
	if draws == nil {
		return nil
	}
	width, count := 0, 0
	for _, v := range draws.Variables() {
		width += v.Size()
	}
	for _, length := range draws.Lengths() {
		count += length
	}
	if width*count <= mostCheckedValues {
		return draws
	}
	return thinned{draws, min(width*count/mostCheckedValues, slices.Max(draws.Lengths())/fewestInAChain) + 1}
}

func (t thinned) Lengths() []int {
	lengths := slices.Clone(t.Source.Lengths())
	for chain, length := range lengths {
		lengths[chain] = (length + t.step - 1) / t.step
	}
	return lengths
}

func (t thinned) EachDraw(chain int, visit func(trace.Draw) error) error {
	seen := 0
	return t.Source.EachDraw(chain, func(d trace.Draw) error {
		seen++
		if (seen-1)%t.step != 0 {
			return nil
		}
		return visit(d)
	})
}

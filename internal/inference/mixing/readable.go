package mixing

import (
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// analyserBytes is about what an analyser takes for each draw, and a row for each element.
const analyserBytes = 200

// CheckReadable refuses draws that are nil, or too many to analyse.
func CheckReadable(from trace.Draws) error {
	if draws.IsNil(from) {
		return failure.Errorf("diagnostics", "the draws are nil")
	}
	width := draws.NewColumns(from.Variables()).Width()
	if err := memory.Check(analyserBytes * (float64(from.Len()) + float64(width))); err != nil {
		return failure.Errorf("diagnostics", "cannot judge %d draws of %d elements: %w", from.Len(), width, err)
	}
	return nil
}

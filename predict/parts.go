package predict

import (
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Parts returns the model on the fitted data, and the draws of its parameters and imputed
// values, in the model's order, thinned if they are very many.
// A fit from [NewFitWithoutData] gives an error.
func (f *Fit) Parts() (*model.Model, *trace.Trace, error) {
	if f == nil || f.draws == nil {
		return nil, nil, errNoFit
	}
	if f.withoutData {
		return nil, nil, errNoData
	}
	draws, err := inMemory(f.draws)
	return f.model, draws, err
}

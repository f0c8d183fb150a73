package predict

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/model"
)

// filled returns an observation's responses with one number for all imputed values.
func filled(missing, observation model.Site, with float64) []float64 {
	fill := autodiff.Substitution{missing.Value: autodiff.Const(with).Expand(missing.Value)}
	values, _ := fill.Apply(observation.Value).Eval() // all else in an observation is data
	return values
}

// missingPart returns the elements of an observation that were imputed. They are
// the ones that change when the imputed values do.
func missingPart(missing, observation model.Site) autodiff.Expr {
	var rows []int
	zeros := filled(missing, observation, 0)
	for i, v := range filled(missing, observation, 1) {
		if v == 1 && zeros[i] == 0 {
			rows = append(rows, i)
		}
	}
	return observation.Value.Reshape(-1).Gather(autodiff.Const(rows))
}

// ownsResponses reports whether an observation with gaps was given its responses
// and did not compute them, in which case the model lets them be set.
func ownsResponses(m *model.Model, missing, observation model.Site) bool {
	values := filled(missing, observation, math.NaN())
	same := model.Set(observation.Name, values)
	if shape := observation.Value.Shape(); len(shape) == 2 {
		same = model.Set(observation.Name, mat.NewDense(shape[0], shape[1], values))
	}
	return m.With(same).Err() == nil
}

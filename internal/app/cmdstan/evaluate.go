package cmdstan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/stan/data"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

// generateQuantities runs that block for each row of earlier output, saved warm-up included.
func (r *run) generateQuantities() (err error) {
	fitted, chains := r.method.at("fitted_params"), r.method.at("num_chains").int()
	if fitted.value == "" {
		return errors.New("generate_quantities needs fitted_params: a CSV file of draws")
	}
	first := r.columns.Generated
	if first == len(r.columns.Names) {
		return errors.New("the program has no generated quantities")
	}
	paths, err := r.eachChain(fitted, chains, true)
	if err != nil {
		return err
	}
	points := make([][][]float64, chains) // They are read first, in case an output has the same name.
	for chain, path := range paths {
		if points[chain], err = readColumns(path, r.columns.Names[:r.columns.Parameters]); err != nil {
			return err
		}
	}
	outputs, err := r.outputs(chains)
	if err != nil {
		return err
	}
	defer r.close(outputs, &err)
	for chain, o := range outputs {
		began := time.Now()
		complete, err := r.posterior.Completer(r.columns, r.random(chain, forQuantities))
		if err != nil {
			return err
		}
		o.header(nil, r.columns.Names[first:])
		for _, parameters := range points[chain] {
			o.row(nil, complete(parameters)[first:])
		}
		o.comment(timingLines(span{"Generated Quantities", time.Since(began)})...)
	}
	return nil
}

// logProb writes the log density and its gradient at some points.
func (r *run) logProb() (err error) {
	var points [][]float64
	switch free, constrained := r.method.at("unconstrained_params").value, r.method.at("constrained_params").value; {
	case (free == "") == (constrained == ""):
		err = errors.New("log_prob needs either unconstrained_params or constrained_params")
	case free != "":
		points, err = r.readCoordinates(free)
	default:
		points, err = r.readAsCoordinates(constrained)
	}
	if err != nil {
		return err
	}
	density, err := r.posterior.Unconstrained()
	if err != nil {
		return err
	}
	outputs, err := r.outputs(1)
	if err != nil {
		return err
	}
	defer r.close(outputs, &err)
	names, gradient := r.posterior.CoordinateNames(r.columns), make([]float64, density.Dim())
	for i, name := range names {
		names[i] = "g_" + name
	}
	outputs[0].generated = 0
	outputs[0].header([]string{"lp__"}, names)
	for _, point := range points {
		logDensity := density.LogDensityGradient(point, gradient, r.method.at("jacobian").on())
		outputs[0].row([]float64{logDensity - r.surplus}, gradient)
	}
	return nil
}

// readCoordinates reads params_r, which is one point or a list of them.
func (r *run) readCoordinates(path string) ([][]float64, error) {
	given, err := readJSON(path)
	if err != nil {
		return nil, err
	}
	dim := r.posterior.Dim()
	shape := []int{dim}
	switch list := given["params_r"].(type) {
	case [][]float64:
		shape = []int{len(list), dim}
	case [][]int:
		shape = []int{len(list), dim}
	}
	all, err := data.Bind("params_r", given["params_r"], types.Type{Kind: types.Real, Dims: len(shape)}, value.Value{Shape: shape})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if dim == 0 {
		return [][]float64{nil}, nil
	}
	return slices.Collect(slices.Chunk(all.Cells, dim)), nil
}

func (r *run) readAsCoordinates(path string) ([][]float64, error) {
	points, err := r.readPoints(path)
	if err != nil {
		return nil, err
	}
	unconstrain, err := r.posterior.Unconstrainer(r.columns)
	if err != nil {
		return nil, err
	}
	for i, point := range points {
		points[i] = slices.Clone(unconstrain(point))
	}
	return points, nil
}

// readPoints returns the parameters' columns from a CSV file, or from JSON. Only that is
// checked against their constraints, since the digits of a CSV file may be too few to meet them.
func (r *run) readPoints(path string) ([][]float64, error) {
	if strings.HasSuffix(path, ".csv") {
		return readColumns(path, r.columns.Names[:r.columns.Parameters])
	}
	given, err := r.readParameters(path)
	if err != nil {
		return nil, err
	}
	row, err := r.columns.Row(given)
	if err == nil {
		err = r.posterior.Violation(r.columns, row)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return [][]float64{row}, nil
}

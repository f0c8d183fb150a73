package cmdstan

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kurumi-mcmc/kurumi/internal/stan/data"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// varianceDraws is the most that a diagonal metric is estimated from, as in the last window of CmdStan's warm-up.
const varianceDraws = 500

func (s *sampling) metricKind() string { return s.method.at("algorithm", "metric").value }

// fixesMetric reports whether the chains must keep to a given metric, or to the identity.
func (s *sampling) fixesMetric() bool {
	return s.posterior.Dim() > 0 && (!s.adapts() || s.metricKind() == "unit_e" || s.method.at("algorithm", "metric_file").value != "")
}

// givenMetrics returns the inverse metric of each chain: its diagonal, or all of it if it is dense.
func (s *sampling) givenMetrics(chains int) ([][]float64, error) {
	file, dim := s.method.at("algorithm", "metric_file"), s.posterior.Dim()
	if file.value == "" {
		return slices.Repeat([][]float64{slices.Repeat([]float64{1}, dim)}, chains), nil
	}
	kind, shape := types.Vector, []int{dim}
	switch s.metricKind() {
	case "unit_e":
		return nil, fmt.Errorf("metric=unit_e takes no metric_file, but was given %s", file.value)
	case "dense_e":
		kind, shape = types.Matrix, []int{dim, dim}
	}
	paths, err := s.eachChain(file, chains, true)
	metrics := make([][]float64, len(paths))
	for chain, path := range paths {
		given, err := readMetric(path)
		if err != nil {
			return nil, fmt.Errorf("the metric_file %s: %w", path, err)
		}
		metric, err := data.Bind("inv_metric", given["inv_metric"], types.Type{Kind: kind}, value.Value{Shape: shape})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		metrics[chain] = metric.Cells
	}
	return metrics, err
}

// readMetric leaves out the text that save_metric writes beside the numbers, which data may not hold.
func readMetric(path string) (map[string]any, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var numbers struct {
		Metric json.RawMessage `json:"inv_metric,omitempty"`
	}
	if err := json.Unmarshal(text, &numbers); err != nil {
		return nil, fmt.Errorf("it is not JSON: %w", err)
	}
	text, _ = json.Marshal(numbers) // It has just been read.
	return data.Parse(text)
}

// writeTuning writes a chain's step size and inverse metric. Unless that was given, the sampler's own is of
// other coordinates than readers expect, so this writes what CmdStan's estimates: the covariance in its coordinates.
func (s *sampling) writeTuning(o *output, draws *trace.Trace, chain int, metric []float64) error {
	stats, err := draws.Stats(chain)
	if err == nil && metric == nil {
		metric, err = s.covariance(draws, chain)
	}
	if err != nil {
		return err
	}
	stepSize := stats[len(stats)-1].StepSize
	for _, iteration := range stats {
		if iteration.TreeDepth > 0 { // The other iterations have a fixed length, and longer steps.
			stepSize = iteration.StepSize
		}
	}
	o.comment("Adaptation terminated", "Step size = "+string(appendNumber(nil, stepSize, o.digits)))
	rows, saved := [][]float64{metric}, any(metric)
	switch dim := s.posterior.Dim(); {
	case s.metricKind() == "unit_e":
		o.comment("No free parameters for unit metric")
		rows = nil
	case s.metricKind() == "dense_e" && dim > 0:
		o.comment("Elements of inverse mass matrix:")
		rows = slices.Collect(slices.Chunk(squared(metric, dim), dim))
		saved = rows
	default:
		o.comment("Diagonal elements of inverse mass matrix:")
	}
	for _, row := range rows {
		var line []byte
		for _, v := range row {
			line = append(appendNumber(line, v, o.digits), ", "...)
		}
		o.comment(string(line[:max(0, len(line)-2)]))
	}
	if !s.method.at("adapt", "save_metric").on() {
		return nil
	}
	stem, _ := withoutExtension(o.file.Name())
	return os.WriteFile(stem+"_metric.json", object{{"stepsize", stepSize}, {"metric_type", s.metricKind()}, {"inv_metric", saved}}.text(), 0o666)
}

// squared returns a whole matrix, given that or its diagonal.
func squared(metric []float64, dim int) []float64 {
	if len(metric) == dim*dim {
		return metric
	}
	return mat.DenseCopyOf(mat.NewDiagDense(dim, metric)).RawMatrix().Data
}

// covariance returns that of a chain in CmdStan's coordinates, or its diagonal. It is the identity where the draws cannot tell.
func (s *sampling) covariance(draws *trace.Trace, chain int) ([]float64, error) {
	dim, dense := s.posterior.Dim(), s.metricKind() == "dense_e"
	if dim == 0 {
		return []float64{}, nil
	}
	unconstrain, err := s.posterior.Unconstrainer(s.columns)
	if err == nil && !dense {
		draws, err = draws.Thin(1 + (draws.Lengths()[chain]-1)/varianceDraws)
	}
	if err != nil {
		return nil, err
	}
	places, row := s.columns.In(draws.Variables()), make([]float64, s.columns.Parameters)
	var all []float64
	n, means, variances := 0.0, make([]float64, dim), make([]float64, dim)
	err = draws.EachDraw(chain, func(d trace.Draw) error {
		gather(row, d.Values, places)
		free := unconstrain(row)
		if slices.ContainsFunc(free, func(x float64) bool { return math.IsNaN(x - x) }) { // It was rounded onto a bound.
			return nil
		}
		n++
		for i, x := range free {
			step := x - means[i]
			means[i] += step / n
			variances[i] += step * (x - means[i])
		}
		if dense {
			all = append(all, free...)
		}
		return nil
	})
	for i := range variances {
		if variances[i] /= n - 1; !(variances[i] > 0) {
			variances[i] = 1
		}
	}
	if !dense || n < 2 {
		return variances, err
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(int(n), dim, all), nil)
	shrunk := mat.DenseCopyOf(&covariance)
	shrunk.Scale(n/(n+5), shrunk) // as CmdStan does, so that it is positive definite
	for i, variance := range variances {
		shrunk.Set(i, i, variance)
	}
	return shrunk.RawMatrix().Data, err
}

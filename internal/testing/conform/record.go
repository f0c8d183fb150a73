package conform

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
)

const (
	// drawsPerPoint is how many draws at one point show which variables are random.
	drawsPerPoint = 6
	// probes are tried, in search of at most mostRejections.
	probes         = 20
	mostRejections = 4
)

// radii are the half-widths of the boxes in which points are sought, until one has them.
var radii = []float64{2, 0.5, 0.05}

// Record asks CmdStan for its answers at a number of points. Its failure is an answer too.
func (c CmdStan) Record(ctx context.Context, points int) (*Answers, error) {
	folder, err := os.MkdirTemp("", "conform")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	var (
		a      *Answers
		failed Failure
	)
	for _, radius := range radii {
		a, err = c.finitePoints(ctx, folder, points, radius)
		if !errors.As(err, &failed) {
			break
		}
	}
	if err == nil && len(a.Points[0].Unconstrained) > 0 {
		err = c.probe(ctx, folder, a)
	}
	if errors.As(err, &failed) {
		return &Answers{Failure: string(failed)}, nil
	}
	return a, err
}

var version = regexp.MustCompile(`stanc_version = stanc3 v?(\S+)`)

// finitePoints runs a chain for each point, with steps too small to move it. The sampler finds a
// start with a finite gradient, and writes it on both scales, which the log_prob method does not.
func (c CmdStan) finitePoints(ctx context.Context, folder string, points int, radius float64) (*Answers, error) {
	file := func(kind string, chain int) string {
		if points == 1 || chain == 0 {
			return filepath.Join(folder, kind+".csv")
		}
		return filepath.Join(folder, fmt.Sprintf("%s_%d.csv", kind, chain))
	}
	printed, _, err := c.Run(ctx, fmt.Sprint("init=", radius),
		"output", "file="+file("draws", 0), "diagnostic_file="+file("states", 0), "sig_figs=18", "refresh=0",
		"sample", "num_chains="+strconv.Itoa(points), "num_warmup=0", "num_samples="+strconv.Itoa(drawsPerPoint), "adapt", "engaged=0",
		"algorithm=hmc", "engine=nuts", "max_depth=1", "stepsize=1e-300")
	if err != nil {
		return nil, err
	}
	a := &Answers{}
	for chain := 1; chain <= points; chain++ {
		draws, err := readTable(file("draws", chain))
		if err != nil {
			return nil, err
		}
		states, err := readTable(file("states", chain))
		if err != nil {
			return nil, err
		}
		if len(draws.rows) == 0 || len(states.rows) == 0 {
			return nil, Failure(complaint(printed))
		}
		a.addPoint(draws, states, exception.MatchString(printed))
	}
	a.dropRandomValues()
	comments, err := os.ReadFile(file("draws", 1))
	if found := version.FindSubmatch(comments); found != nil {
		a.Version = string(found[1])
	}
	return a, err
}

// addPoint reads a chain's files. A state is a position, a momentum, and the gradient of minus the log density.
func (a *Answers) addPoint(draws, states table, raised bool) {
	state := states.rows[0][states.statistics():]
	dim := len(state) / 3
	p := Point{Unconstrained: state[:dim], LogDensity: states.rows[0][0], Gradient: state[2*dim:]}
	floats.Scale(-1, p.Gradient)

	first := draws.statistics()
	a.Columns = draws.header[first:]
	p.Values = draws.rows[0][first:]
	for _, row := range draws.rows[1:] {
		for i, x := range row[first:] {
			name := variableOf(a.Columns[i])
			if !same(x, p.Values[i]) && !slices.Contains(a.Random, name) {
				a.Random = append(a.Random, name)
			}
		}
	}
	// After an error in the generated quantities, CmdStan writes NaN for them all.
	for raised && len(p.Values) > 0 && math.IsNaN(p.Values[len(p.Values)-1]) {
		p.Values = p.Values[:len(p.Values)-1]
	}
	a.Points = append(a.Points, p)
}

func (a *Answers) dropRandomValues() {
	for _, p := range a.Points {
		for i := range p.Values {
			if slices.Contains(a.Random, variableOf(a.Columns[i])) {
				p.Values[i] = math.NaN()
			}
		}
	}
}

// variableOf turns "beta.2" into "beta", and "pair.3:1.2" into "pair".
func variableOf(column string) string {
	if end := strings.IndexAny(column, ".:"); end >= 0 {
		return column[:end]
	}
	return column
}

func same(x, y float64) bool {
	return x == y || math.IsNaN(x) && math.IsNaN(y)
}

// probe adds each point's log density without the Jacobian, and then looks for points that are rejected.
func (c CmdStan) probe(ctx context.Context, folder string, a *Answers) error {
	var queue []Numbers
	for _, p := range a.Points {
		queue = append(queue, p.Unconstrained)
	}
	random := rand.New(rand.NewPCG(c.Seed, 0))
	for range probes {
		x := make(Numbers, len(queue[0]))
		for i := range x {
			x[i] = radii[0] * (2*random.Float64() - 1)
		}
		queue = append(queue, x)
	}
	for done := 0; done < len(queue) && len(a.Rejections) < mostRejections; {
		densities, raised, err := c.logDensities(ctx, folder, queue[done:])
		if err != nil {
			return err
		}
		for _, density := range densities {
			switch {
			case done < len(a.Points):
				a.Points[done].WithoutJacobian = density
			case !isFinite(density) && len(a.Rejections) < mostRejections:
				a.Rejections = append(a.Rejections, Rejection{queue[done], fmt.Sprint("the log density is ", density)})
			}
			done++
		}
		if raised == "" {
			break
		}
		if done < len(a.Points) || done == len(queue) {
			return raised
		}
		a.Rejections = append(a.Rejections, Rejection{queue[done], string(raised)})
		done++
	}
	return nil
}

// logDensities evaluates points without the Jacobian, up to the first that raises an error.
func (c CmdStan) logDensities(ctx context.Context, folder string, points []Numbers) (densities []float64, raised Failure, err error) {
	input, output := filepath.Join(folder, "points.json"), filepath.Join(folder, "densities.csv")
	text, err := json.Marshal(map[string]any{"params_r": points})
	if err != nil {
		return nil, "", err
	}
	if err := os.WriteFile(input, text, 0o644); err != nil {
		return nil, "", err
	}
	_, _, err = c.Run(ctx, "output", "file="+output, "sig_figs=18", "log_prob", "jacobian=0", "unconstrained_params="+input)
	if err != nil && !errors.As(err, &raised) {
		return nil, "", err
	}
	t, err := readTable(output)
	for _, row := range t.rows {
		densities = append(densities, row[0])
	}
	return densities, raised, err
}

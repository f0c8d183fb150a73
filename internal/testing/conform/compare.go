package conform

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/internal/testing/cputime"
)

// A Verdict is the kind of an outcome.
type Verdict string

// The verdicts.
const (
	Match   Verdict = "match"
	Differs Verdict = "differs"
	// Refused says that Kurumi gave an error for a program and data that CmdStan runs.
	Refused Verdict = "refused"
	// CmdStanFails says that there is nothing to compare with.
	CmdStanFails Verdict = "CmdStan fails"
	// RandomData says that the transformed data are random, so that the two engines have different models.
	RandomData Verdict = "random data"
)

// An Outcome is the result of one comparison.
type Outcome struct {
	Verdict Verdict
	Detail  string
	// Start is the CPU time from the files to the first gradient.
	Start time.Duration
}

// String returns one line.
func (o Outcome) String() string { return fmt.Sprintf("%s: %s", o.Verdict, oneLine(o.Detail)) }

// Compare evaluates the program at the points of CmdStan's answers.
func (c Case) Compare(want *Answers) Outcome {
	began := cputime.Used()
	tree, p, err := c.load(0)
	if err == nil && (want.Failure != "" || len(want.Points[0].Unconstrained) > 0) {
		err = firstGradient(p)
	}
	start := cputime.Used() - began
	var density *posterior.Density
	if err == nil {
		density, err = p.Unconstrained()
	}
	switch {
	case want.Failure != "" && err != nil:
		return Outcome{Verdict: CmdStanFails, Detail: "Kurumi refuses it too; " + want.Failure}
	case want.Failure != "":
		return Outcome{Verdict: CmdStanFails, Detail: "Kurumi accepts it; " + want.Failure}
	case err != nil:
		return Outcome{Verdict: Refused, Detail: err.Error()}
	}

	s := scorer{want: want, density: density, tolerance: c.tolerance(tree)}
	err = s.compare()
	switch {
	case err == nil:
		return Outcome{Match, fmt.Sprintf("within %.0e at %d points, %d rejections; first gradient after %.1f ms",
			s.largest, len(want.Points), len(want.Rejections), 1000*start.Seconds()), start}
	case density.Dim() == len(want.Points[0].Unconstrained) && c.hasRandomData(density, want.Points[0].Unconstrained):
		return Outcome{RandomData, "the transformed data depend on the seed", start}
	}
	return Outcome{Differs, err.Error(), start}
}

func firstGradient(p *posterior.Posterior) error {
	compiled, err := target.Of(p.Model, target.Recentred)
	if err == nil {
		compiled.NewEvaluator().LogDensityGradient(make([]float64, compiled.Dim()), make([]float64, compiled.Dim()))
	}
	return err
}

func (c Case) hasRandomData(density *posterior.Density, at []float64) bool {
	_, p, err := c.load(1)
	if err != nil {
		return false
	}
	other, err := p.Unconstrained()
	if err != nil {
		return false
	}
	if other.Dim() != density.Dim() {
		return true
	}
	all := func(d *posterior.Density) []float64 {
		_, values := d.Values(at, 0)
		return append(values, d.LogDensityGradient(at, make([]float64, len(at)), true))
	}
	return !slices.EqualFunc(all(density), all(other), same)
}

// A scorer finds the first difference from the answers.
type scorer struct {
	want      *Answers
	density   *posterior.Density
	tolerance float64
	// largest is the largest relative difference that was let pass.
	largest float64
}

// near reports whether two numbers agree, relative to a scale.
func (s *scorer) near(got, want, scale float64) bool {
	if same(got, want) {
		return true
	}
	difference := math.Abs(got-want) / scale
	if difference <= s.tolerance {
		s.largest = max(s.largest, difference)
	}
	return difference <= s.tolerance
}

func (s *scorer) compare() error {
	if dim := len(s.want.Points[0].Unconstrained); s.density.Dim() != dim {
		return fmt.Errorf("there are %d unconstrained parameters, for CmdStan's %d", s.density.Dim(), dim)
	}
	// Wrong values explain a wrong density, so they come first.
	for _, step := range []func() error{s.values, s.logDensities, s.gradients, s.rejections} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// logDensities takes the constant from the point where rounding costs it least.
func (s *scorer) logDensities() error {
	gradient := make([]float64, s.density.Dim())
	origin := slices.MinFunc(s.want.Points, func(a, b Point) int { return cmp.Compare(math.Abs(a.LogDensity), math.Abs(b.LogDensity)) })
	ours := s.density.LogDensityGradient(origin.Unconstrained, gradient, true)
	if !isFinite(ours) {
		return fmt.Errorf("the log density is %v, for CmdStan's %.12g", ours, origin.LogDensity)
	}
	constant := ours - origin.LogDensity
	for i, p := range s.want.Points {
		scale := max(1, math.Abs(p.LogDensity), math.Abs(constant))
		got := s.density.LogDensityGradient(p.Unconstrained, gradient, true) - constant
		if !s.near(got, p.LogDensity, scale) {
			return fmt.Errorf("at point %d the log density less a constant is %.12g, for CmdStan's %.12g", i+1, got, p.LogDensity)
		}
		if len(gradient) == 0 {
			continue
		}
		got = s.density.LogDensityGradient(p.Unconstrained, gradient, false) - constant
		if !s.near(got, p.WithoutJacobian, scale) {
			return fmt.Errorf("at point %d the log density without the Jacobian is %.12g, for CmdStan's %.12g", i+1, got, p.WithoutJacobian)
		}
	}
	return nil
}

func (s *scorer) gradients() error {
	gradient := make([]float64, s.density.Dim())
	for i, p := range s.want.Points {
		s.density.LogDensityGradient(p.Unconstrained, gradient, true)
		scale := 1.0
		for _, g := range p.Gradient {
			scale = max(scale, math.Abs(g))
		}
		for j, g := range p.Gradient {
			if !s.near(gradient[j], g, scale) {
				return fmt.Errorf("at point %d element %d of the gradient is %.12g, for CmdStan's %.12g", i+1, j+1, gradient[j], g)
			}
		}
	}
	return nil
}

func (s *scorer) rejections() error {
	gradient := make([]float64, s.density.Dim())
	for i, r := range s.want.Rejections {
		if got := s.density.LogDensityGradient(r.Unconstrained, gradient, true); isFinite(got) {
			return fmt.Errorf("at rejection %d the log density is %.12g, where CmdStan says: %s", i+1, got, r.Reason)
		}
	}
	return nil
}

// leastScale keeps a variable that is 0 but for rounding from being compared digit by digit.
const leastScale = 1e-4

func (s *scorer) values() error {
	var varied map[string]bool
	for i, p := range s.want.Points {
		names, got := s.density.Values(p.Unconstrained, 0)
		if err := sameColumns(names, s.want.Columns); err != nil {
			return err
		}
		scales := map[string]float64{}
		for j, x := range p.Values {
			if name := variableOf(names[j]); isFinite(x) {
				scales[name] = max(scales[name], math.Abs(x))
			}
		}
		for j, x := range p.Values {
			name := variableOf(names[j])
			if slices.Contains(s.want.Random, name) || s.near(got[j], x, max(scales[name], leastScale)) {
				continue
			}
			// A rare event may not have shown in CmdStan's few draws.
			if !varied[name] {
				varied = s.varied([]string{name})
			}
			if !varied[name] {
				return fmt.Errorf("at point %d %s is %.12g, for CmdStan's %.12g", i+1, names[j], got[j], x)
			}
		}
	}
	varied = s.varied(s.want.Random)
	for _, name := range s.want.Random {
		if !varied[name] {
			return errors.New(name + " is the same for every seed, but CmdStan's is random")
		}
	}
	return nil
}

// varied tries seeds until it has seen all the variables change, and returns those that it has.
func (s *scorer) varied(variables []string) map[string]bool {
	const seeds = 20 * drawsPerPoint
	varied := map[string]bool{}
	steady := func(name string) bool { return !varied[name] }
	firsts := make([][]float64, len(s.want.Points))
	for seed := uint64(0); seed < seeds && slices.ContainsFunc(variables, steady); seed++ {
		for i, p := range s.want.Points {
			names, values := s.density.Values(p.Unconstrained, seed)
			if seed == 0 {
				firsts[i] = slices.Clone(values)
			}
			for j, x := range values {
				if !same(x, firsts[i][j]) {
					varied[variableOf(names[j])] = true
				}
			}
		}
	}
	return varied
}

func sameColumns(got, want []string) error {
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			return fmt.Errorf("column %d is %s, for CmdStan's %s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("there are %d columns, for CmdStan's %d", len(got), len(want))
	}
	return nil
}

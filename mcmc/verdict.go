package mcmc

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/inference/online"
	"github.com/kurumi-mcmc/kurumi/internal/inference/transition"
	"github.com/kurumi-mcmc/kurumi/internal/inference/verdict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// A fault counts the divergences of one cause, and keeps the step of the first.
type fault struct {
	Count    int
	From, To []float64 // points of the posterior
}

func (c *chain) noteDivergence() {
	step := c.sampler.divergence()
	f := &c.Attempt.Faults[step.Cause]
	if f.Count == 0 {
		*f = fault{From: c.marginal.Point(step.From), To: c.marginal.Point(step.To)}
	}
	f.Count++
}

// judge checks the draws so far. It reads them only if their running sums leave a doubt.
func (r *run) judge(all []*status) (verdict.Verdict, error) {
	moments := make([]*online.Moments, len(all))
	whole := true // the running sums cover every draw, and found all finite
	for index, s := range all {
		a := &s.Attempt
		moments[index] = &a.Moments
		whole = whole && !a.Moments.NonFinite && a.Moments.Draws == a.Draws && a.Draws == all[0].Attempt.Draws
	}
	faults, iterations := r.countFaults(all)
	known := verdict.Known{FewDivergences: whole && !verdict.TooManyDivergent(faults[transition.Curvature]+faults[transition.Wall]+faults[transition.BadGradient], iterations)}
	moving := false
	for element := range r.parameters {
		if r.choice.keeps(element) {
			mixing := online.Judge(moments, element)
			moving = moving || !mixing.Constant
			known.Mixed = append(known.Mixed, mixing.Plain && whole)
		}
	}

	v := verdict.Verdict{ESS: math.Inf(1)}
	if !known.FewDivergences || !moving || slices.Contains(known.Mixed, false) {
		var parameters []string // The others need only be finite.
		for _, variable := range r.layout.Variables {
			if whole && variable.Role == trace.Parameter {
				parameters = append(parameters, variable.Name)
			}
		}
		source, err := r.draws(parameters...)
		if err != nil {
			return v, err
		}
		if v, err = verdict.Judge(source, known, r.options.Workers); err != nil {
			return v, err
		}
	}
	r.judgeUnrecorded(&v, moments)
	if v.Err == nil {
		v.Err = r.checkHaunts(all, moments)
		v.Modes = v.Err != nil
	}
	return v, nil
}

// judgeUnrecorded adds what the running sums say of the parameters that the trace leaves out.
func (r *run) judgeUnrecorded(v *verdict.Verdict, moments []*online.Moments) {
	draws := moments[0].Draws
	worst, worstESS, worstRHat := -1, math.Inf(1), 0.0
	for element := range r.parameters {
		if r.choice.keeps(element) {
			continue
		}
		m := online.Judge(moments, element)
		v.ESS = min(v.ESS, m.ESS)
		poor := m.RHat > verdict.MostRHat(draws) || m.ESS < verdict.LeastESS(len(moments), draws)
		if poor && (worst < 0 || m.ESS < worstESS) {
			worst, worstESS, worstRHat = element, m.ESS, m.RHat
		}
	}
	if worst >= 0 {
		v.Unmixed = true
		v.Err = errors.Join(v.Err, fmt.Errorf("the chains disagree or mix slowly in %s, which is not recorded: "+
			"its R-hat is about %.3g, and its effective sample size %.0f", r.elementName(worst), worstRHat, worstESS))
	}
}

// countFaults returns the divergent iterations of each cause, and all the iterations, of the present attempt.
func (r *run) countFaults(all []*status) (faults [transition.Causes]int, iterations int) {
	for _, s := range all {
		iterations += s.Attempt.Draws * r.stride(s.Plan)
		for cause, f := range s.Attempt.Faults {
			faults[cause] += f.Count
		}
	}
	return faults, iterations
}

func (r *run) elementName(column int) string {
	return draws.NewColumns(r.posterior.Variables()).Name(column)
}

// conclude gives the error of a run that ended as planned.
// A summary is slow, so it is made only to explain an unreliable run's divergences.
func (r *run) conclude(draws trace.Draws) (err error) {
	defer failure.Catch(&err) // Blaming a term may call a user's function.
	all, _ := r.statuses()    // They are all this process's own.
	if r.judged == 0 || slices.ContainsFunc(all, func(s *status) bool { return s.Attempt.Draws != r.judged }) {
		if r.verdict, err = r.judge(all); err != nil {
			return err
		}
	}
	if r.verdict.Err == nil {
		return r.shortfall
	}
	problems := []error{fmt.Errorf("%w: %w", ErrUnreliable, r.verdict.Err)}
	for cause := range transition.Causes {
		problems = append(problems, r.explain(all, cause))
	}
	if slices.ContainsFunc(all, func(s *status) bool { return s.Attempt.Faults[transition.Curvature].Count > 0 }) {
		summary, err := diagnostics.SummarizeStore(draws)
		problems = append(problems, err)
		for _, finding := range summary.Findings {
			if finding.Kind == diagnostics.Divergent && len(finding.Variables) > 0 {
				problems = append(problems, fmt.Errorf("the divergences gather in a tail of %s", finding.Variables[0]))
			}
		}
	}
	if retunes := all[0].Plan.Retunes; retunes > 0 {
		problems = append(problems, fmt.Errorf("this is after retuning %s", [...]string{1: "once", 2: "twice"}[retunes]))
	}
	return errors.Join(append(problems, r.shortfall)...)
}

// advice says what each cause is, where %s, and what to do.
var advice = [transition.Causes]string{
	transition.Curvature: "curvature too sharp for the smallest step%s; reparameterise the model or tighten its priors",
	transition.Wall: "a wall, where the log density stops being finite%s; " +
		"give the parameters priors whose support keeps them inside it",
	transition.BadGradient: "a gradient that is NaN or infinite though the log density is finite%s; " +
		"write that term so that its derivative exists",
}

// explain describes the divergences of one cause, if there were any.
func (r *run) explain(all []*status, cause transition.Cause) error {
	var first *fault
	count := 0
	for _, s := range slices.Backward(all) {
		if f := &s.Attempt.Faults[cause]; f.Count > 0 {
			first = f
			count += f.Count
		}
	}
	if first == nil {
		return nil
	}
	where := ""
	if term := r.posterior.NewEvaluator().Blame(first.From, first.To); term != "" {
		where = ", in " + term
	}
	if cause == transition.Curvature && r.options.StepSize > 0 {
		return fmt.Errorf("%d of the trajectories met curvature too sharp for a StepSize of %v%s", count, r.options.StepSize, where)
	}
	if count == 1 {
		return fmt.Errorf("1 trajectory met "+advice[cause], where)
	}
	return fmt.Errorf("%d trajectories met "+advice[cause], count, where)
}

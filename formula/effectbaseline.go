package formula

import "slices"

// A Baseline is the level of a factor that has no coefficient, and from which the others' are measured.
type Baseline struct{ Factor, Level string }

// Baselines returns one for each factor that has one.
func (d *Design) Baselines() (baselines []Baseline) {
	if d.isEmpty() {
		return nil
	}
	var predictors []predictor
	for _, l := range d.formula.linears() {
		predictors = append(predictors, l.fixed)
		for _, g := range l.groups {
			predictors = append(predictors, g.predictor)
		}
	}
	for _, p := range predictors {
		hasBaseline := p.hasIntercept()
		for i, t := range p.terms {
			for _, v := range t {
				levels := d.stored.Levels[v.String()]
				if len(levels) == 0 {
					continue
				}
				if b := (Baseline{v.label, levels[0]}); hasBaseline && hasMargin(p.terms[:i], t, v) && !slices.Contains(baselines, b) {
					baselines = append(baselines, b)
				}
				hasBaseline = true
			}
		}
	}
	return baselines
}

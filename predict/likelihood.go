package predict

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// LogLikelihood is the log likelihood of each data point at each posterior draw.
// It is computed as it is read: by blocks of points as a [diagnostics.Pointwise],
// or draw by draw as a [trace.Source], which a store can save as a group.
type LogLikelihood struct {
	computed
	fit   *Fit
	sites []target.Site // on the data that are scored
	terms []term
}

// A term is the points of one observation or likelihood term.
type term struct {
	site   target.Site
	points autodiff.Expr
	kept   []int // the elements that count; nil if all do
}

// rows returns the points of some rows, computed from those alone where it can be.
func (t term) rows(b block) autodiff.Expr {
	site := t.site
	// The density of a user's own family may mix rows, which only its expression shows.
	if site.Kind != target.Observation || b.whole() || families.IsCustom(site.Dist) {
		return b.of(t.points)
	}
	site.Dist = site.Dist.Rows(b.from, b.to)
	site.Dist = site.Dist.Substitute(b.narrowing(t.site.Dist, site.Dist, nil))
	site.Value = b.of(site.Value)
	if len(site.Weights.Shape()) > 0 {
		site.Weights = b.of(site.Weights)
	}
	return site.LogLikelihood()
}

// LogLikelihood scores the fitted data, or held-out data if any are given, with
// their responses. Those must need no new group or other parameter.
//
// A point is one observation of a distribution, so a whole series is one point,
// or one element of a term from [model.Model.AddLogLikelihood]. It is multiplied
// by its weight. Points that are missing or have weight 0 are left out, and the
// others are then labelled by their rows.
func (f *Fit) LogLikelihood(heldOut ...model.Binding) (_ *LogLikelihood, err error) {
	defer failure.Catch(&err)
	if f == nil || f.draws == nil {
		return nil, errNoFit
	}
	m := f.model
	if len(heldOut) > 0 {
		m = m.With(heldOut...)
	} else if f.withoutData {
		return nil, errNoData
	}
	definition, err := m.Definition()
	if err != nil {
		return nil, err
	}
	sites := definition.Sites
	if len(heldOut) > 0 {
		if sites, err = f.heldOut(heldOut, sites); err != nil {
			return nil, err
		}
	}
	l := &LogLikelihood{computed: computed{draws: f.draws}, fit: f, sites: sites}
	// Each block of points reads all the draws, so they are worth a copy if there is room.
	if v, ok := f.draws.(view); ok && memory.Check(8*float64(v.Width())*float64(v.Len())) == nil {
		l.draws, err = v.copied()
		if err != nil {
			return nil, err
		}
	}
	for _, site := range sites {
		if isScored(site) {
			if err := l.add(site); err != nil {
				return nil, blame(site, err)
			}
		}
	}
	if l.width() == 0 {
		return nil, errors.New("the model has no observations to score")
	}
	return l, nil
}

// LOO is [diagnostics.LOO] of the fitted data.
func (f *Fit) LOO(ctx context.Context) (diagnostics.ELPD, error) {
	points, err := f.LogLikelihood()
	if err != nil {
		return diagnostics.ELPD{}, err
	}
	draws, ok := points.draws.(trace.Draws)
	if !ok {
		draws = points.draws.(view).source.(trace.Draws) // Only those are left uncopied.
	}
	return diagnostics.LOO(ctx, draws, points)
}

// heldOut drops the scored sites that the data do not reach, and makes sure that
// the fitted parameters apply to the others as they are.
func (f *Fit) heldOut(data []model.Binding, sites []target.Site) ([]target.Site, error) {
	p, err := f.planPrediction(data, true)
	if err != nil {
		return nil, err
	}
	var kept []target.Site
	for i, site := range sites {
		owner := site
		if site.Kind == target.Missing {
			owner = sites[i+1]
		}
		carry, carried := p.carries[owner.Name]
		switch {
		case site.Kind == target.Parameter && !carry.unchanged():
			return nil, blame(site, errors.New("the held-out data change its elements, so they cannot be scored; keep the fitted labels"))
		case site.Kind == target.Missing && !carried:
			return nil, blame(owner, errors.New("held-out responses cannot be imputed; drop the rows that lack them"))
		case site.Kind == target.Parameter, site.Kind == target.Observation && !carried,
			site.Kind == target.LikelihoodTerm && p.changed(f.named[site.Name].Value):
			kept = append(kept, site)
		}
	}
	for _, site := range kept {
		if site.Kind != target.Observation {
			continue
		} else if err := p.checkHeldOut(site.Name); err != nil {
			return nil, blame(site, err)
		}
	}
	if err := p.checkStandIns(); err != nil {
		return nil, err
	}
	return kept, p.checkMeaning()
}

func isScored(site target.Site) bool {
	return site.Kind == target.Observation || site.Kind == target.LikelihoodTerm
}

func (l *LogLikelihood) add(site target.Site) error {
	if site.Imputed != nil {
		site.Value = site.Responses // those points are left out
	}
	t := term{site: site, points: site.LogLikelihood()}
	v := trace.Variable{Name: site.Name, Role: trace.Derived, Dims: site.Dims[:len(t.points.Shape())]}
	if site.Kind == target.Observation {
		weights, err := site.Weights.Expand(t.points).Eval()
		if err != nil {
			return err
		}
		if err := dropImputed(weights, site); err != nil {
			return err
		}
		if slices.Contains(weights, 0) {
			t.kept, v.Dims = keep(v, weights)
		}
	}
	if v.Size() > 0 {
		l.terms, l.variables = append(l.terms, t), append(l.variables, v)
	}
	return t.points.Err()
}

// dropImputed gives the weight 0 to the points whose responses were imputed.
func dropImputed(weights []float64, site target.Site) error {
	if site.Imputed == nil {
		return nil
	}
	size := site.Value.Shape().Size() / len(weights)
	for elements := range slices.Chunk(site.Imputed, size) {
		point := elements[0] / size
		if len(elements) < size || elements[size-1]/size != point {
			return fmt.Errorf("point %d is partly missing, so it has no density of its own", point)
		}
		weights[point] = 0
	}
	return nil
}

func keep(v trace.Variable, weights []float64) (kept []int, dims []trace.Dim) {
	var labels []string
	for i, weight := range weights {
		if weight != 0 {
			name := trace.Variable{Dims: v.Dims}.ElementName(i)
			kept, labels = append(kept, i), append(labels, name[1:len(name)-1])
		}
	}
	return kept, []trace.Dim{{Size: len(kept), Labels: labels}}
}

// newScope returns a scope that reads the returned draw.
func (l *LogLikelihood) newScope() (*scope, []float64) {
	values, draw := newScope(), make([]float64, l.draws.Width())
	places := l.fit.bindDraw(values, draw)
	for _, site := range l.sites {
		if site.Kind == target.Parameter && site.Value != l.fit.named[site.Name].Value {
			values.bind(site.Name, site.Value, places[site.Name]).drawn = true
		}
	}
	return values, draw
}

// ReadColumns fills dst[j] with the values of point first+j, chain after chain.
// Each dst[j] must have room for every draw. Read hundreds of points at a time.
func (l *LogLikelihood) ReadColumns(dst [][]float64, first int) (err error) {
	defer failure.Catch(&err)
	if first < 0 || first > l.width()-len(dst) || slices.ContainsFunc(dst, func(c []float64) bool { return len(c) != l.Len() }) {
		return failure.Errorf("predict", "the columns to fill are not among %d points of %d draws", l.width(), l.Len())
	}
	for k, t := range l.terms {
		size := l.variables[k].Size()
		if count := min(len(dst), size-first); count > 0 {
			if err := l.readTerm(t, dst[:count], first); err != nil {
				return err
			}
			dst = dst[count:]
		}
		first = max(0, first-size)
	}
	return nil
}

func (l *LogLikelihood) readTerm(t term, dst [][]float64, first int) error {
	picks := make([]int, len(dst))
	for j := range picks {
		if picks[j] = first + j; t.kept != nil {
			picks[j] = t.kept[first+j]
		}
	}
	cols := rowSize(t.points.Shape())
	b := block{picks[0] / cols, picks[len(picks)-1]/cols + 1, t.points.Shape().Size() / cols}
	for j := range picks {
		picks[j] -= b.from * cols
	}
	if (b.to-b.from)*cols == len(picks) {
		picks = nil
	}
	values, draw := l.newScope()
	evaluate, err := values.compile([]autodiff.Expr{t.rows(b)})
	if err != nil {
		return err
	}
	columns := newTransposer(dst)
	defer columns.flush()
	for c := 0; c < l.draws.NumChains() && err == nil; c++ {
		err = eachDraw(l.draws, c, draw, func() error {
			gather(columns.next(), evaluate(), picks)
			return nil
		})
	}
	return err
}

// EachDraw implements [trace.Source].
func (l *LogLikelihood) EachDraw(chain int, visit func(trace.Draw) error) (err error) {
	defer failure.Catch(&err)
	exprs := make([]autodiff.Expr, len(l.terms))
	for k, t := range l.terms {
		if exprs[k] = t.points; t.kept != nil {
			exprs[k] = t.points.Reshape(-1).Gather(autodiff.Const(t.kept))
		}
	}
	values, draw := l.newScope()
	evaluate, err := values.compile(exprs)
	if err != nil {
		return err
	}
	row := make([]float64, l.width())
	return eachDraw(l.draws, chain, draw, func() error {
		copy(row, evaluate())
		return visit(trace.Draw{Values: row})
	})
}

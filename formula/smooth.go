package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/basis"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/model"
)

// smooth is a call of s. Its straight line has no penalty, and is an ordinary term.
type smooth struct {
	at, x *node
	// line is s(x) with no other argument. As a variable, that is x in standard units.
	line, by *variable
	// size counts the penalised columns. The k of mgcv counts the intercept and the line too.
	size int
}

// smoothRows holds the penalised columns of one curve. Each level of by has its own.
type smoothRows struct {
	x *node
	// term is the name that the curves of all levels share.
	name, term string
	columns    [][]float64
	// unit is the root mean square of a numeric by, and otherwise 1.
	unit float64
}

const defaultSmoothRank = 10

func (e *expander) smooth(n *node) (predictor, error) {
	if len(n.args) > 1 && !n.args[1].is("=") {
		return predictor{}, n.args[1].errorf("a smooth has one variable, and its other arguments need names, as in s(x, k = 20, by = g)")
	}
	args, err := arguments(n, "x, k?, by?, bs?")
	if err != nil {
		return predictor{}, err
	}
	rank, err := wholeNumber(args[1], "k", defaultSmoothRank, 3, mostBasisColumns)
	if err = cmp.Or(checkArithmetic(args[0]), err); err != nil {
		return predictor{}, err
	}
	if kind := args[3]; kind != nil && kind.text != "tp" {
		return predictor{}, kind.errorf(`the only basis of a smooth is "tp", the thin plate`)
	}
	s := smooth{at: n, x: args[0], line: e.variable(&node{n.token, args[:1]}), size: rank - 2}
	if by := args[2]; by != nil {
		if by.isBasis() {
			return predictor{}, by.errorf("by takes one column")
		}
		s.by, err = e.variable(by), checkVariable(by)
	}
	return predictor{terms: []term{s.term()}, smooths: []smooth{s}}, err
}

// term is that of the straight line.
func (s smooth) term() term {
	if s.by == nil {
		return term{s.line}
	}
	return term{s.line}.with(term{s.by})
}

// addSmooths evaluates those of p, and returns p with any terms that they add. As in mgcv,
// a curve that multiplies a number has a level of its own.
func (r *linearRows) addSmooths(f frame, p predictor) (predictor, error) {
	weights := 0
	for i, s := range p.smooths {
		if slices.ContainsFunc(p.smooths[:i], func(other smooth) bool { return slices.Equal(other.term(), s.term()) }) {
			return p, s.at.errorf("there is already a smooth of %v", s.x)
		}
		by := operand{numbers: slices.Repeat([]float64{1}, f.Len())}
		if s.by != nil {
			var err error
			if by, err = f.operand(s.by, false); err != nil {
				return p, err
			}
			if by.levels == nil && !has(p.terms, term{s.by}) {
				p.terms = slices.Concat([]term{{s.by}}, p.terms)
			}
		}
		if weights += s.size * by.width(); weights > maxTerms || weights*f.Len() > maxCells {
			return p, s.at.errorf("the smooths have more than %d weights, the most for %d rows", min(maxTerms, maxCells/f.Len()), f.Len())
		}
		columns, err := f.curves(s)
		if err != nil {
			return p, err
		}
		for level := range by.width() {
			r.smooths = append(r.smooths, f.multiplied(s, columns, by, level))
		}
	}
	return p, nil
}

// multiplied returns a smooth's columns times one column of by.
func (f frame) multiplied(s smooth, columns [][]float64, by operand, level int) smoothRows {
	factor := f.product(s.term().String(), []operand{by}, level)
	one := smoothRows{x: s.x, name: factor.name, term: factor.term, unit: 1}
	if by.levels == nil {
		one.unit = rootMeanSquare(by.numbers)
	}
	for _, values := range columns {
		one.columns = append(one.columns, floats.MulTo(make([]float64, len(values)), values, factor.values))
	}
	return one
}

// curves returns the penalised columns of a smooth.
func (f frame) curves(s smooth) ([][]float64, error) {
	x, err := f.numbers(s.x)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("s(%v, k = %d)", s.x, s.size+2)
	spline, known := f.memory.Smooths[key]
	if !known && !f.learning {
		return nil, errNotStored("the basis", key)
	} else if !known {
		if spline, err = basis.NewThinPlate(x, s.size); err != nil {
			return nil, s.at.errorf("%v cannot be smoothed: %w", s.x, err)
		}
		f.memory.Smooths[key] = spline
	}
	columns, err := spline.Columns(x)
	if err != nil {
		return nil, errNotStored("the basis", key)
	}
	return columns, f.checkBasis(s.at, s.x, x, columns)
}

// checkBasis names a row whose x is so far out that the columns of n overflow.
func (f frame) checkBasis(n, of *node, x []float64, columns [][]float64) error {
	for _, values := range columns {
		if row := slices.IndexFunc(values, vec.NotFinite); row >= 0 {
			return fmt.Errorf("%s: %v overflows, because %v is %v", f.Where(row), n, of, x[row])
		}
	}
	return nil
}

func sdsName(smooth string) string { return "sds(" + smooth + ")" }

// smoothSlots gives wider priors than those of groups. The weights' sd is the size of the curves that it
// typically gives, which are slow, so a curve with fast bends needs several times its own size.
func (r linearRows) smoothSlots(spread float64) (slots []slot) {
	for _, s := range r.smooths {
		prior := "HalfStudentT(3, " + rounded(4*weak*spread/s.unit) + ")"
		slots = append(slots, newSlot(positive, prior, r.names(sdsName(s.name), sdsName(s.term), r.prefix+"sds")...))
	}
	return slots
}

// curve declares the weights of a smooth, and returns its share of the linear predictor.
func (b *builder) curve(s smoothRows, sd expr) expr {
	labels := make([]string, len(s.columns))
	values := mat.NewDense(len(s.columns[0]), len(s.columns), nil)
	for j, column := range s.columns {
		labels[j] = strconv.Itoa(j + 1)
		values.SetCol(j, column)
	}
	weights := b.Param(s.name+"|basis", dist.Normal(0, sd), b.Dim(b.unused("basis of "+s.name), labels))
	name := b.unused("columns of " + s.name)
	if b.standIn {
		b.bindings = append(b.bindings, model.Set(name, values))
		return b.Matrix(name, values.Slice(0, 1, 0, len(labels))).MatMul(weights)
	}
	return b.Matrix(name, values).MatMul(weights)
}

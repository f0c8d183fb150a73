package dist

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// A value's shape is a batch of independent observations followed by the event,
// which is the shape of one. An argument's shape splits in the same way, at the
// rank of its domain.

// anyLength stands for a dimension of an event that the arguments leave open.
const anyLength = -1

func (f *Family) shapes(p []Expr) (batch, event autodiff.Shape, err error) {
	from := 0
	for i, param := range f.Params {
		own, _ := param.split(p[i])
		if len(batch) == 0 {
			batch, from = own, i
		} else if len(own) > 0 && !own.Equal(batch) {
			return nil, nil, fmt.Errorf("shapes differ: %s is %v and %s is %v", f.Params[from].Name, p[from].Shape(), param.Name, p[i].Shape())
		}
	}
	if len(batch) > 0 && f.Rank == 2 && len(f.parts) == 0 {
		return nil, nil, fmt.Errorf("%s is %v, but must be the same for every matrix of a value",
			f.Params[from].Name, p[from].Shape())
	}
	if f.event != nil {
		event, err = f.event(p)
		return batch, event, err
	}
	length := anyLength
	for i, param := range f.Params {
		_, own := param.split(p[i])
		if f.Rank == 0 || len(own) == 0 {
			continue
		} else if length != anyLength && own[0] != length {
			return nil, nil, fmt.Errorf("lengths differ: %s is %v and %s is %v", f.Params[from].Name, p[from].Shape(), param.Name, p[i].Shape())
		}
		length, from = own[0], i
	}
	return batch, slices.Repeat(autodiff.Shape{length}, f.Rank), nil
}

func (param Param) split(arg Expr) (batch, event autodiff.Shape) {
	shape := arg.Shape()
	at := max(0, len(shape)-param.Domain.rank())
	return shape[:at:at], shape[at:]
}

// agree returns the shape that matches both a and b, which have one rank.
func agree(a, b autodiff.Shape) (autodiff.Shape, error) {
	both := slices.Clone(a)
	for i := range a {
		if a[i] != b[i] && a[i] != anyLength && b[i] != anyLength {
			return nil, fmt.Errorf("lengths differ: %d and %d", a[i], b[i])
		}
		both[i] = max(a[i], b[i])
	}
	return both, nil
}

func (f *Family) fits(p []Expr, shape autodiff.Shape) error {
	batch, event, err := f.shapes(p)
	if err != nil {
		return err
	}
	at := len(shape) - f.Rank
	if at < 0 {
		return fmt.Errorf("%s needs %s, but the value is %v; a parameter takes its shape from model.Size or a dimension",
			f.Name, rankNames[f.Rank], shape)
	}
	if _, err := agree(event, shape[at:]); err != nil || len(batch) > 0 && !batch.Equal(shape[:at]) {
		if whole := slices.Concat(batch, event); !slices.Contains(whole, anyLength) {
			return fmt.Errorf("the arguments of %s make %v, but the value is %v", f.Name, whole, shape)
		}
		return fmt.Errorf("the arguments of %s make a value of shape %v, where -1 is any length, but the value is %v",
			f.Name, []int(slices.Concat(batch, event)), shape)
	}
	if slices.Contains(shape[at:], 0) {
		return fmt.Errorf("%s needs at least one element, but the value is %v", f.Name, shape)
	}
	return f.support(p).Structure.fits(f.Name, shape)
}

var rankNames = [...]string{"a scalar", "a vector", "a matrix", "more than a matrix"}

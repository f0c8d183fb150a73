package dist

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// Sampler draws values of one shape from a distribution, for any values of its
// arguments. It is for one goroutine at a time.
type Sampler struct {
	family      *Family
	draw        drawer
	shapes      []autodiff.Shape // of the arguments
	args        [][]float64
	window      window
	size, event int // elements in a value, and in one observation
	dim         int // elements in all arguments
}

// A drawer stores one observation in x, given its arguments.
type drawer func(r *rand.Rand, x []float64, p [][]float64) error

// NewSampler prepares draws of the given shape. It returns an error if the
// distribution is improper, as [Flat] is, or has no way to draw.
func (d Distribution) NewSampler(shape autodiff.Shape) (*Sampler, error) {
	if err := errors.Join(zero.Broadcast(shape...).Err(), d.Fits(shape)); err != nil {
		return nil, err
	}
	event := shape[len(shape)-d.family.Rank:]
	draw, err := d.family.drawer(d.args, event)
	if err != nil {
		return nil, err
	}
	s := &Sampler{
		family: d.family, draw: draw, args: make([][]float64, len(d.args)),
		window: d.family.window(d.args), size: shape.Size(), event: event.Size(),
	}
	for _, arg := range d.args {
		s.shapes, s.dim = append(s.shapes, arg.Shape()), s.dim+arg.Shape().Size()
	}
	return s, nil
}

// Draw stores a random value in x, row by row. args holds the elements of
// [Distribution.Args] end to end, as a program from [autodiff.CompileValues]
// returns them. An argument outside its domain is an error.
func (s *Sampler) Draw(r *rand.Rand, x, args []float64) error {
	if s == nil || s.family == nil || r == nil {
		return errors.New("drawing needs a sampler from NewSampler and a random source")
	}
	if len(x) != s.size || len(args) != s.dim {
		return fmt.Errorf("%s draws %d numbers from %d, not %d from %d", s.family.Name, s.size, s.dim, len(x), len(args))
	}
	for i, shape := range s.shapes {
		s.args[i], args = args[:shape.Size()], args[shape.Size():]
		if err := s.family.Params[i].checkValues(s.args[i], shape); err != nil {
			return fmt.Errorf("%s: %w", s.family.Name, err)
		}
	}
	for i := range s.size / s.event {
		if err := s.draw(r, x[i*s.event:][:s.event], s.window.at(s.args, i)); err != nil {
			return fmt.Errorf("%s: %w", s.family.Name, err)
		}
	}
	return nil
}

func (f *Family) drawer(p []Expr, event autodiff.Shape) (drawer, error) {
	switch {
	case f.newDrawer != nil:
		return f.newDrawer(p, event)
	case f.DrawInto != nil:
		return func(r *rand.Rand, x []float64, p [][]float64) error {
			f.DrawInto(r, x, p)
			return nil
		}, nil
	case f.Draw == nil || f.Rank > 0 || slices.ContainsFunc(f.Params, func(param Param) bool { return param.Domain.rank() > 0 }):
		return nil, fmt.Errorf("%s cannot be drawn from, because its family does not say how", f.Name)
	}
	numbers := make([]float64, len(p))
	return func(r *rand.Rand, x []float64, p [][]float64) error {
		for i := range numbers {
			numbers[i] = p[i][0]
		}
		x[0] = f.Draw(r, numbers)
		return nil
	}, nil
}

// A window picks one observation's share out of each argument.
type window struct {
	sizes []int
	args  [][]float64
}

func (f *Family) window(p []Expr) window {
	w := window{make([]int, len(p)), make([][]float64, len(p))}
	for i, param := range f.Params {
		_, event := param.split(p[i])
		w.sizes[i] = event.Size()
	}
	return w
}

func (w window) at(args [][]float64, observation int) [][]float64 {
	for i, size := range w.sizes {
		w.args[i] = args[i]
		if len(args[i]) > size {
			w.args[i] = args[i][observation*size:][:size]
		}
	}
	return w.args
}

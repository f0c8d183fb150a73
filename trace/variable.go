package trace

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Dim is one dimension of a variable. Name and Labels may be empty.
type Dim struct {
	Name   string
	Size   int
	Labels []string
	// FromOne says that indices count from 1 in the names of elements, as in Stan.
	FromOne bool `json:",omitempty"`
}

// firstIndex returns the number that names the first place.
func (d Dim) firstIndex() int {
	if d.FromOne {
		return 1
	}
	return 0
}

// Role says where a variable's values come from.
type Role int

const (
	// Parameter is an unknown that the sampler moves.
	Parameter Role = iota
	// Derived is a function of the parameters and the data.
	Derived
	// Simulated is simulated data, such as a prior predictive draw.
	Simulated
)

// String returns the role's name in lower case.
func (r Role) String() string {
	switch r {
	case Parameter:
		return "parameter"
	case Derived:
		return "derived"
	case Simulated:
		return "simulated"
	}
	return "Role(" + strconv.Itoa(int(r)) + ")"
}

// Variable describes a named value. With no dimensions it is a scalar;
// otherwise its elements are in row-major order.
type Variable struct {
	Name string
	Role Role
	Dims []Dim
	// Angle says that the elements are angles in radians, so that −π and π are one point.
	Angle bool `json:",omitempty"`
	// MayBeNaN says that draws which are NaN, infinite or stuck are no fault of the run, as in
	// a Stan program's generated quantities.
	MayBeNaN bool `json:",omitempty"`
}

// Prior describes a top-level prior: one that has no parameter in it.
type Prior struct {
	Name string
	// SD is the prior's standard deviation for each element, NaN where it is
	// not finite.
	SD []float64
	// Family names the distribution, such as "Normal". Where it is empty, as in the
	// stores of the first release, the fields below were not recorded either.
	Family string `json:",omitempty"`
	// Location has that argument of a location-scale family for each element. It is
	// nil if they are all 0, or the family has none.
	Location []float64 `json:",omitempty"`
	// NonCentred says that the variable is the z of effects written as scale·z, where
	// the scale depends on a parameter.
	NonCentred bool `json:",omitempty"`
}

// Size returns the number of elements.
func (v Variable) Size() int {
	size := 1
	for _, d := range v.Dims {
		size *= d.Size
	}
	return size
}

// ElementName names element i by its labels where there are any, and otherwise
// by its indices, counted from 0 unless [Dim.FromOne]:
// "sigma", "beta[2]", "level[Kyoto]", "L[1,0]".
// It returns "" if there is no such element.
func (v Variable) ElementName(i int) string {
	if i < 0 || i >= v.Size() {
		return ""
	}
	if len(v.Dims) == 0 {
		return v.Name
	}
	parts := make([]string, len(v.Dims))
	for k, d := range slices.Backward(v.Dims) {
		if d.Size <= 0 {
			return ""
		}
		if at := i % d.Size; at < len(d.Labels) {
			parts[k] = d.Labels[at]
		} else {
			parts[k] = strconv.Itoa(at + d.firstIndex())
		}
		i /= d.Size
	}
	return v.Name + "[" + strings.Join(parts, ",") + "]"
}

// maxWidth bounds the values in a draw, so that sizes cannot overflow.
const maxWidth = math.MaxInt32

// rowWidth checks the variables and returns the number of values in a draw.
func rowWidth(vars []Variable) (int, error) {
	width := 0
	seen := make(map[string]bool, len(vars))
	for _, v := range vars {
		if v.Name == "" {
			return 0, errors.New("trace: a variable has no name")
		}
		if seen[v.Name] {
			return 0, fmt.Errorf("trace: two variables are named %q", v.Name)
		}
		seen[v.Name] = true
		if err := v.check(); err != nil {
			return 0, fmt.Errorf("trace: variable %q: %w", v.Name, err)
		}
		if v.Size() > maxWidth-width {
			return 0, fmt.Errorf("trace: variable %q takes a draw past %d values", v.Name, maxWidth)
		}
		width += v.Size()
	}
	return width, nil
}

func (v Variable) check() error {
	size := 1
	for k, d := range v.Dims {
		switch {
		case d.Size < 0:
			return fmt.Errorf("dimension %d has the negative size %d", k, d.Size)
		case len(d.Labels) > 0 && len(d.Labels) != d.Size:
			return fmt.Errorf("dimension %d has size %d but %d labels", k, d.Size, len(d.Labels))
		case d.Size > 0 && size > maxWidth/d.Size:
			return fmt.Errorf("more than %d elements", maxWidth)
		}
		size *= d.Size
		seen := make(map[string]bool, len(d.Labels))
		for _, label := range d.Labels {
			if seen[label] {
				return fmt.Errorf("dimension %d has the label %q twice", k, label)
			}
			seen[label] = true
		}
	}
	return nil
}

func cloneVariables(vars []Variable) []Variable {
	vars = slices.Clone(vars)
	for i := range vars {
		dims := slices.Clone(vars[i].Dims)
		for k := range dims {
			dims[k].Labels = slices.Clone(dims[k].Labels)
		}
		vars[i].Dims = dims
	}
	return vars
}

func clonePriors(priors []Prior) []Prior {
	priors = slices.Clone(priors)
	for i := range priors {
		priors[i].SD = slices.Clone(priors[i].SD)
		priors[i].Location = slices.Clone(priors[i].Location)
	}
	return priors
}

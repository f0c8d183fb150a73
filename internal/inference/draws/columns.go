package draws

import (
	"slices"

	"github.com/kurumi-mcmc/kurumi/trace"
)

// Columns finds the variable that a column of a trace belongs to.
type Columns struct {
	Variables []trace.Variable
	Ends      []int // one past each variable's last column
}

// NewColumns indexes the columns of these variables.
func NewColumns(variables []trace.Variable) Columns {
	index := Columns{Variables: variables}
	end := 0
	for _, v := range index.Variables {
		end += v.Size()
		index.Ends = append(index.Ends, end)
	}
	return index
}

// Width is the number of columns.
func (x Columns) Width() int {
	if len(x.Ends) == 0 {
		return 0
	}
	return x.Ends[len(x.Ends)-1]
}

// Owner returns the place of a column's variable.
func (x Columns) Owner(column int) int {
	k, _ := slices.BinarySearch(x.Ends, column+1)
	return k
}

// Role is that of a column's variable.
func (x Columns) Role(column int) trace.Role { return x.Variables[x.Owner(column)].Role }

// IsAngle reports whether a column's variable is an angle.
func (x Columns) IsAngle(column int) bool { return x.Variables[x.Owner(column)].Angle }

// MayBeNaN is that of a column's variable.
func (x Columns) MayBeNaN(column int) bool { return x.Variables[x.Owner(column)].MayBeNaN }

// Name is that of a column's element, such as theta[2].
func (x Columns) Name(column int) string {
	k := x.Owner(column)
	return x.Variables[k].ElementName(column - x.Ends[k] + x.Variables[k].Size())
}

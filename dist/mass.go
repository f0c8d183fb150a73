package dist

import (
	"errors"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/autodiff"
)

// logMass returns the log of the density's integral over values of a shape, or an error if
// that is infinite or not known. A family from outside this package is taken at its word.
// Observations may start a series from [Flat], which conditions on its first values.
func (d Distribution) logMass(shape autodiff.Shape, observed bool) (logMass float64, err error) {
	if d.Err() != nil {
		return 0, d.Err()
	}
	d.family.walk(d.args, func(f *Family, p []Expr) {
		switch {
		case f.isFlat() && (!observed || !d.isSeries()):
			err = fmt.Errorf("%s is improper; use a proper distribution", f.Name)
		case f.support(p).Structure == UnitLength:
			err = fmt.Errorf("the values of %s do not decide their coordinates", f.Name)
		case f.marked && !observed:
			err = fmt.Errorf("%s is a likelihood, and no prior", f.Name)
		case f.isOrdered():
			c := f.parts[0]
			if batch, _, _ := c.shapes(p); len(batch) > 0 || f != d.family {
				err = errors.New("the mass of Ordered is known only if its elements have one distribution")
				return
			}
			// Each of the n! orders is as likely as any other.
			n := shape[len(shape)-1]
			logOrders, _ := math.Lgamma(float64(n + 1))
			logMass = -logOrders * float64(shape[:len(shape)-1].Size())
		case f.unnormalised:
			err = fmt.Errorf("%s has no normaliser; use Truncated", f.Name)
		}
	})
	return logMass, err
}

package cmdstan

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNumbersAreWrittenAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{0, 0.5, 2.5, 0.125, 0.15, 1e-4, 9.9999999999e-5, 99999999.5, 1e300, 5e-324}
	for power := -20; power < 45; power++ {
		for _, v := range []float64{math.Pow10(power / 3), math.Ldexp(1, power)} {
			values = append(values, v, math.Nextafter(v, 0), math.Nextafter(v, math.Inf(1)))
		}
	}
	for range 10_000 {
		v := random.NormFloat64() * math.Pow10(random.IntN(20)-6)
		values = append(values, v, math.Round(v), math.Round(1000*v)/1000)
	}
	for _, v := range values {
		for digits := 1; digits <= quickDigits+1; digits++ {
			if want, got := strconv.FormatFloat(v, 'g', digits, 64), string(appendNumber(nil, v, digits)); got != want {
				require.Equal(t, want, got, "%v to %d digits", v, digits)
			}
		}
	}
}

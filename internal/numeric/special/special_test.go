package special

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A family gives a function's value and then its derivatives, in the order of the reference file.
type family struct {
	arity int
	at    func(x [3]float64) [4]float64
}

var families = map[string]family{
	"LogGammaRatio": {2, func(x [3]float64) [4]float64 {
		return [4]float64{LogGammaRatio(x[0], x[1]), LogGammaRatioDA(x[0], x[1]), LogGammaRatioDK(x[0], x[1])}
	}},
	"LogBeta":          {2, func(x [3]float64) [4]float64 { return [4]float64{LogBeta(x[0], x[1])} }},
	"LogGammaP":        {2, func(x [3]float64) Jet { return LogGammaP(nil, x[0], x[1]) }},
	"LogGammaQ":        {2, func(x [3]float64) Jet { return LogGammaQ(nil, x[0], x[1]) }},
	"LogBetaI":         {3, func(x [3]float64) Jet { return LogBetaI(nil, x[0], x[1], x[2]) }},
	"LogBesselI0":      {1, func(x [3]float64) [4]float64 { return [4]float64{LogBesselI0(x[0]), BesselRatio(x[0])} }},
	"Log1mExp":         {1, func(x [3]float64) [4]float64 { return [4]float64{Log1mExp(x[0])} }},
	"NormalHazard":     {1, func(x [3]float64) [4]float64 { return [4]float64{NormalHazard(x[0])} }},
	"LogSkewNormalCDF": {2, func(x [3]float64) Jet { return LogSkewNormalCDF(x[0], x[1]) }},
}

func parseFloats(t *testing.T, fields []string) []float64 {
	values := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		values[i], err = strconv.ParseFloat(field, 64)
		require.NoError(t, err)
	}
	return values
}

func TestAgainstHighPrecision(t *testing.T) {
	text, err := os.ReadFile("testdata/reference.txt")
	require.NoError(t, err)
	seen := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		f := families[fields[0]]
		seen[fields[0]] = true
		var point [3]float64
		copy(point[:], parseFloats(t, fields[1:1+f.arity]))
		got := f.at(point)
		for i, want := range parseFloats(t, fields[2+f.arity:]) {
			if math.Abs(got[i]-want) > 1e-12*math.Abs(want)+1e-290 || math.IsNaN(got[i]) {
				t.Errorf("%s%v, output %d: got %v, want %v", fields[0], point[:f.arity], i, got[i], want)
			}
		}
	}
	assert.Len(t, seen, len(families))
}

func TestEdges(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, c := range []struct {
		name  string
		point [3]float64
		want  [4]float64
	}{
		{"LogGammaRatio", [3]float64{inf, 3}, [4]float64{0, 0, 0}},
		{"LogGammaRatio", [3]float64{1e300, 3}, [4]float64{3e-300, 0, 2.5e-300}},
		{"LogGammaRatio", [3]float64{1, 0}, [4]float64{0, 0, -0.5772156649015329}},
		{"LogGammaRatio", [3]float64{0, 1}, [4]float64{nan, nan, nan}},
		{"LogGammaRatio", [3]float64{2, -2}, [4]float64{nan, nan, nan}},
		{"LogBeta", [3]float64{1, 1}, [4]float64{0}},
		{"LogBeta", [3]float64{inf, 2}, [4]float64{-inf}},
		{"LogBeta", [3]float64{-1, 2}, [4]float64{nan}},
		{"LogGammaP", [3]float64{2, 0}, [4]float64{-inf, 0, inf}},
		{"LogGammaP", [3]float64{2, inf}, [4]float64{0, 0, 0}},
		{"LogGammaP", [3]float64{2, -1}, [4]float64{nan, nan, nan}},
		{"LogGammaQ", [3]float64{0.5, 0}, [4]float64{0, 0, -inf}},
		{"LogGammaQ", [3]float64{1, 0}, [4]float64{0, 0, -1}},
		{"LogGammaQ", [3]float64{2, 0}, [4]float64{0, 0, 0}},
		{"LogGammaQ", [3]float64{2, inf}, [4]float64{-inf, 0, -1}},
		{"LogGammaQ", [3]float64{0, 1}, [4]float64{nan, nan, nan}},
		{"LogBetaI", [3]float64{2, 3, 0}, [4]float64{-inf, 0, 0, inf}},
		{"LogBetaI", [3]float64{2, 3, 1}, [4]float64{0, 0, 0, 0}},
		{"LogBetaI", [3]float64{2, 1, 1}, [4]float64{0, 0, 0, 2}},
		{"LogBetaI", [3]float64{2, 3, 1.5}, [4]float64{nan, nan, nan, nan}},
		{"LogBesselI0", [3]float64{0}, [4]float64{0, 0}},
		{"LogBesselI0", [3]float64{inf}, [4]float64{inf, 1}},
		{"Log1mExp", [3]float64{0}, [4]float64{-inf}},
		{"Log1mExp", [3]float64{-0x1p-1070}, [4]float64{-1070 * math.Ln2}},
		{"Log1mExp", [3]float64{-inf}, [4]float64{0}},
		{"Log1mExp", [3]float64{1}, [4]float64{nan}},
		{"NormalHazard", [3]float64{-inf}, [4]float64{inf}},
		{"NormalHazard", [3]float64{inf}, [4]float64{0}},
		{"LogSkewNormalCDF", [3]float64{inf, 0}, [4]float64{0, 0, 0}},
		{"LogSkewNormalCDF", [3]float64{-inf, -2}, [4]float64{-inf, inf, 0}},
	} {
		for i, got := range families[c.name].at(c.point) {
			want := c.want[i]
			near := !math.IsInf(want, 0) && math.Abs(got-want) <= 1e-14*math.Abs(want)
			assert.True(t, got == want || near || math.IsNaN(got) && math.IsNaN(want),
				"%s%v, output %d: got %v, want %v", c.name, c.point, i, got, want)
		}
	}
}

func TestNaNPropagates(t *testing.T) {
	for name, f := range families {
		for i := range f.arity {
			point := [3]float64{0.5, 0.5, 0.5}
			point[i] = math.NaN()
			assert.True(t, math.IsNaN(f.at(point)[0]), "%s%v", name, point)
		}
	}
}

func TestNoAllocation(t *testing.T) {
	for name, f := range families {
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			for _, point := range [][3]float64{{0.5, 0.3, 0.2}, {3, 2, 0.3}, {3, 9, 0.9}, {2e3, 2e3, 0.5}} {
				f.at(point)
			}
		}), name)
	}
}

func BenchmarkLogGammaRatio(b *testing.B) {
	for _, a := range []float64{2.5, 40, 1e6} {
		b.Run(strconv.FormatFloat(a, 'g', -1, 64), func(b *testing.B) {
			for b.Loop() {
				LogGammaRatio(a, 17)
				LogGammaRatioDA(a, 17)
			}
		})
	}
}

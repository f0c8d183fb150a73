package reliability_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
	"github.com/kurumi-mcmc/kurumi/table"
)

// balanced is a linear mixed model whose outermost groups, the blocks, all have one
// design: y = X·b + Z·u + noise. It takes only names and priors from a formula's design.
type balanced struct {
	coefficients       []string
	priorMean, priorSD []float64
	effects            []string // those of the first block
	sdOf               []int    // each effect's place in sds
	sds                []string
	sdScales           []float64
	noiseScale         float64
	correlation        string     // of the two effects, if there is one
	x, z, y            *mat.Dense // y has a column for each block
}

func newBalanced(t *testing.T, data *table.Table, design *formula.Design) *balanced {
	b := &balanced{}
	for _, prior := range design.Priors() {
		var first, second float64
		var err error
		switch {
		case prior.Name == "sigma":
			_, err = fmt.Sscanf(prior.Distribution, "HalfStudentT(3, %g)", &b.noiseScale)
		case strings.HasPrefix(prior.Name, "cor("):
			require.Equal(t, "LKJ(2)", prior.Distribution)
			b.correlation = prior.Name
		case strings.HasPrefix(prior.Name, "sd("):
			_, err = fmt.Sscanf(prior.Distribution, "HalfNormal(%g)", &first)
			b.sds = append(b.sds, prior.Name)
			b.sdScales = append(b.sdScales, first)
		default:
			_, err = fmt.Sscanf(prior.Distribution, "Normal(%g, %g)", &first, &second)
			b.coefficients = append(b.coefficients, prior.Name)
			b.priorMean = append(b.priorMean, first)
			b.priorSD = append(b.priorSD, second)
		}
		require.NoError(t, err, "%v", prior)
	}

	_, outermost := termOf(b.sds[0])
	labels, codes := must.Get(data.Column(outermost)).Categories()
	blocks := make([][]int, len(labels))
	for row, code := range codes {
		blocks[code] = append(blocks[code], row)
	}
	var zColumns []string
	for i, sd := range b.sds {
		coefficient, grouping := termOf(sd)
		for _, row := range blocks[0] {
			var levels []string
			for factor := range strings.SplitSeq(grouping, ":") {
				levels = append(levels, must.Get(data.Column(factor)).Text(row))
			}
			name := fmt.Sprintf("%s|%s[%s]", coefficient, grouping, strings.Join(levels, ":"))
			if !slices.Contains(b.effects, name) {
				b.effects = append(b.effects, name)
				b.sdOf = append(b.sdOf, i)
				zColumns = append(zColumns, fmt.Sprintf("%s:%s[%s]", coefficient, grouping, strings.Join(levels, ",")))
			}
		}
	}
	b.x = designMatrix(data, blocks[0], b.coefficients)
	b.z = designMatrix(data, blocks[0], zColumns)
	b.y = mat.NewDense(len(blocks[0]), len(blocks), nil)
	for j, rows := range blocks {
		require.True(t, mat.Equal(b.x, designMatrix(data, rows, b.coefficients)), "the blocks differ")
		b.y.SetCol(j, designMatrix(data, rows, []string{design.Response()}).RawMatrix().Data)
	}
	return b
}

// termOf splits "sd(x|g)".
func termOf(sd string) (coefficient, grouping string) {
	coefficient, grouping, _ = strings.Cut(sd[len("sd("):len(sd)-1], "|")
	return coefficient, grouping
}

// designMatrix has a column for each name such as "Intercept", "x" or "x:a:b[i,j]".
// The levels in brackets belong to the last variables.
func designMatrix(data *table.Table, rows []int, names []string) *mat.Dense {
	x := mat.NewDense(len(rows), len(names), nil)
	x.Apply(func(i, j int, _ float64) float64 {
		term, bracket, _ := strings.Cut(strings.TrimSuffix(names[j], "]"), "[")
		variables := strings.Split(term, ":")
		levels := strings.FieldsFunc(bracket, func(r rune) bool { return r == ',' })
		numeric := len(variables) - len(levels)
		for k, level := range levels {
			if must.Get(data.Column(variables[numeric+k])).Text(rows[i]) != level {
				return 0
			}
		}
		if numeric == 0 || variables[0] == "Intercept" {
			return 1
		}
		return must.Get(must.Get(data.Column(variables[0])).Numbers())[rows[i]]
	}, x)
	return x
}

// start returns hyperparameters: the logs of the sds and of sigma, and then atanh of any correlation.
func (b *balanced) start() (theta []float64) {
	for _, scale := range append(slices.Clone(b.sdScales), b.noiseScale) {
		theta = append(theta, math.Log(scale/5))
	}
	if b.correlation != "" {
		theta = append(theta, 0)
	}
	return theta
}

// posterior integrates u out, which leaves each block the covariance V = Z·G·Z' + sigma²·I,
// and then b, by generalised least squares.
func (b *balanced) posterior(theta []float64) (float64, moments) {
	logSigma := theta[len(b.sds)]
	logDensity := logSigma - 2*math.Log1p(square(math.Exp(logSigma)/b.noiseScale)/3)
	given := moments{"log sigma": {logSigma}}
	for i, name := range b.sds {
		logDensity += logHalfNormal(theta[i], b.sdScales[i])
		given["sqrt "+name] = [2]float64{math.Exp(theta[i] / 2)}
	}
	g := mat.NewSymDense(len(b.effects), nil)
	for i, sd := range b.sdOf {
		g.SetSym(i, i, math.Exp(2*theta[sd]))
	}
	if b.correlation != "" {
		angle := theta[len(theta)-1]
		g.SetSym(0, 1, math.Tanh(angle)*math.Exp(theta[0]+theta[1]))
		logDensity -= 4 * math.Log(math.Cosh(angle))
		given["atanh "+b.correlation] = [2]float64{angle}
	}

	rows, blocks := b.y.Dims()
	weight, logDetV := invert(product(b.z, g, b.z.T()), slices.Repeat([]float64{math.Exp(2 * logSigma)}, rows))
	information := product(b.x.T(), weight, b.x)
	information.Scale(float64(blocks), information)
	ones := mat.NewVecDense(blocks, slices.Repeat([]float64{1}, blocks))
	score := product(b.x.T(), weight, b.y, ones)
	priorPrecision := make([]float64, len(b.coefficients))
	for j, sd := range b.priorSD {
		priorPrecision[j] = 1 / square(sd)
		score.Set(j, 0, score.At(j, 0)+priorPrecision[j]*b.priorMean[j])
	}
	covariance, logDetPrecision := invert(information, priorPrecision)
	estimate := product(covariance, score)
	for j, name := range b.coefficients {
		logDensity += logNormal(estimate.At(j, 0), b.priorMean[j], b.priorSD[j])
		given[name] = [2]float64{estimate.At(j, 0), covariance.At(j, j)}
	}
	var residuals mat.Dense
	residuals.Sub(b.y, product(b.x, estimate, ones.T()))
	logDensity -= (float64(blocks)*logDetV + logDetPrecision + mat.Trace(product(weight, &residuals, residuals.T()))) / 2

	gain := product(g, b.z.T(), weight)
	effects := product(gain, residuals.ColView(0))
	explained := product(gain, b.z, g)
	passedOn := product(gain, b.x, covariance, b.x.T(), gain.T())
	for i, name := range b.effects {
		given[name] = [2]float64{effects.At(i, 0), g.At(i, i) - explained.At(i, i) + passedOn.At(i, i)}
	}
	return logDensity, given
}

func product(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

// invert returns the inverse and the log determinant of a symmetric matrix plus a diagonal.
func invert(a *mat.Dense, diagonal []float64) (*mat.SymDense, float64) {
	sum := mat.NewSymDense(len(diagonal), slices.Clone(a.RawMatrix().Data))
	sum.AddSym(sum, mat.NewDiagDense(len(diagonal), diagonal))
	var factor mat.Cholesky
	if !factor.Factorize(sum) {
		panic("the matrix is not positive definite")
	}
	var inverse mat.SymDense
	if err := factor.InverseTo(&inverse); err != nil {
		panic(err)
	}
	return &inverse, factor.LogDet()
}

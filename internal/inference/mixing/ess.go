package mixing

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// effectiveSize returns the effective sample size of a series whose halves have
// been centred. It is S/tau, where tau = -1 + 2·sum(rho) sums autocorrelations
// in pairs while the pairs are positive, making them monotone (Geyer 1992).
func (a *autocovariance) effectiveSize(centred []float64, v spread) float64 {
	size := float64(a.split.Size())
	if v.pooled() == 0 {
		return size // such as the indicator of a quantile that ties have swallowed
	}
	a.series, a.all = centred, nil
	within, pooled := v.unbiasedWithin(), v.pooled()
	rho := func(lag int) float64 { return 1 - (within-a.at(lag))/pooled }

	tau, pair := -1.0, math.Inf(1)
	even, odd := 1.0, rho(1)
	for lag := 2; lag < a.split.Length-2 && even+odd > 0; lag += 2 {
		pair = min(pair, even+odd)
		tau += 2 * pair
		even, odd = rho(lag), rho(lag+1)
	}
	// Half of the pair that ended the sum steadies it for antithetic chains.
	if even > 0 || even+odd >= 0 {
		tau += even
	}
	return size * min(1/max(tau, 0), math.Log10(size))
}

// autocovariance gives the mean over half-chains of a series' autocovariances.
// Most chains need only a few lags, each a dot product. For a chain that mixes
// slowly it changes to the FFT, which gives all lags in O(n log n).
type autocovariance struct {
	split  *Split
	series []float64
	all    []float64 // every lag, once the FFT has run

	fft             *fourier.FFT
	padded          []float64
	spectrum, power []complex128
}

// dotsPerFFTLevel is about how many dot products cost as much as one of the
// log2(n) levels of an FFT.
const dotsPerFFTLevel = 64

func (a *autocovariance) at(lag int) float64 {
	s := a.split
	if a.all == nil && lag > dotsPerFFTLevel*bits.Len(uint(s.Length)) {
		a.transform()
	}
	if a.all != nil {
		return a.all[lag]
	}
	sum := 0.0
	for k := range s.Starts {
		half := s.half(a.series, k)
		sum += vec.Dot(half[:s.Length-lag], half[lag:])
	}
	return sum / float64(s.Size())
}

// transform inverts the sum of the halves' power spectra. Padding to twice the
// length stops the lags from wrapping round.
func (a *autocovariance) transform() {
	s := a.split
	if a.fft == nil {
		n := 1 << bits.Len(uint(2*s.Length-1))
		a.fft, a.padded = fourier.NewFFT(n), make([]float64, n)
		a.spectrum, a.power = make([]complex128, n/2+1), make([]complex128, n/2+1)
	}
	clear(a.padded)
	clear(a.power)
	for k := range s.Starts {
		copy(a.padded, s.half(a.series, k))
		for i, c := range a.fft.Coefficients(a.spectrum, a.padded) {
			a.power[i] += complex(real(c)*real(c)+imag(c)*imag(c), 0)
		}
	}
	a.all = a.fft.Sequence(a.padded, a.power)[:s.Length]
	vec.Scale(a.all, 1/(float64(len(a.padded))*float64(s.Size())), a.all)
}

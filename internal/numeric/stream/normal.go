package stream

import "math"

// Uniform is like Float64, without the call through an interface.
func (s *Stream) Uniform() float64 { return float64(int64(s.source.Uint64()>>11)) * 0x1p-53 }

// The ziggurat of Marsaglia and Tsang (2000) covers half a normal curve with
// layers of equal area. The lowest includes the tail.
const (
	layers    = 256
	tailStart = 3.6541528853610088
)

// Layer i is widths[i] wide, and lies between heights[i] and heights[i+1].
var widths, heights = ziggurat()

func ziggurat() (widths, heights [layers + 1]float64) {
	widths[1], heights[1] = tailStart, math.Exp(-tailStart*tailStart/2)
	area := tailStart*heights[1] + math.Sqrt(math.Pi/2)*math.Erfc(tailStart/math.Sqrt2)
	widths[0] = area / heights[1]
	for i := 2; i < layers; i++ {
		heights[i] = heights[i-1] + area/widths[i-1]
		widths[i] = math.Sqrt(-2 * math.Log(heights[i]))
	}
	heights[layers] = 1
	return widths, heights
}

// Normals fills dst with standard normal draws, and returns their sum of
// squares. It is faster than a loop over NormFloat64, whose draws differ.
func (s *Stream) Normals(dst []float64) (squares float64) {
	for i := 0; i < len(dst); {
		word := s.source.Uint64()
		layer := uint8(word)
		x := float64(int64(word)>>11) * 0x1p-52 * widths[layer]
		if math.Abs(x) >= widths[int(layer)+1] {
			if x = s.edge(int(layer), x); math.IsNaN(x) {
				continue
			}
		}
		dst[i] = x
		squares += x * x
		i++
	}
	return squares
}

// edge settles a draw from the part of a layer that the curve crosses. It
// returns NaN to reject it.
func (s *Stream) edge(layer int, x float64) float64 {
	if layer > 0 {
		if heights[layer]+s.Uniform()*(heights[layer+1]-heights[layer]) < math.Exp(-x*x/2) {
			return x
		}
		return math.NaN()
	}
	for {
		if beyond := s.ExpFloat64() / tailStart; beyond*beyond < 2*s.ExpFloat64() {
			return math.Copysign(tailStart+beyond, x)
		}
	}
}

package plot

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

type colour = color.NRGBA

// The hues are Okabe and Ito's, which stay apart under the common kinds of colour blindness.
var (
	blue       = rgb(0x0072b2)
	orange     = rgb(0xe69f00)
	green      = rgb(0x009e73)
	purple     = rgb(0xcc79a7)
	sky        = rgb(0x56b4e9)
	vermillion = rgb(0xd55e00)

	ink   = rgb(0x1f2933)
	muted = rgb(0x5b6670)
	rule  = rgb(0xa8b0b8)
	faint = rgb(0xe9ecef)
	white = rgb(0xffffff)

	hues = []colour{blue, orange, green, purple, sky, vermillion, ink, rule}
	// rampStops darken steadily, so their order survives in grey.
	rampStops = []colour{rgb(0xeef5fa), rgb(0x9ccfec), rgb(0x1f85c0), rgb(0x08305c)}
)

func rgb(v uint32) colour { return colour{R: uint8(v >> 16), G: uint8(v >> 8), B: uint8(v), A: 0xff} }

func hue(i int) colour { return hues[i%len(hues)] }

func fade(c colour, opacity float64) colour {
	c.A = uint8(255 * opacity)
	return c
}

func mix(a, b colour, t float64) colour {
	part := func(a, b uint8) uint8 { return uint8(math.Round(float64(a)*(1-t) + float64(b)*t)) }
	return colour{R: part(a.R, b.R), G: part(a.G, b.G), B: part(a.B, b.B), A: 0xff}
}

// ramp returns the shade for t in [0, 1].
func ramp(t float64) colour {
	t = clamp(t, 0, 1) * float64(len(rampStops)-1)
	i := min(int(t), len(rampStops)-2)
	return mix(rampStops[i], rampStops[i+1], t-float64(i))
}

func clamp(v, low, high float64) float64 { return max(low, min(v, high)) }

type pen struct {
	colour colour
	width  vg.Length
	dashes []vg.Length
}

func solid(c colour, width vg.Length) pen  { return pen{c, width, nil} }
func dashed(c colour, width vg.Length) pen { return pen{c, width, []vg.Length{4, 2.5}} }

type textStyle struct {
	size   vg.Length
	bold   bool
	colour colour
}

var (
	titleText   = textStyle{13, true, ink}
	headingText = textStyle{10, true, ink}
	bodyText    = textStyle{9.5, false, ink}
	smallText   = textStyle{8.5, false, muted}
)

package main

import (
	"bytes"
	"image/color"
	"math"
	"os"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// mostRisk and its inverse are the ends of the colour scale.
const mostRisk = 3.0

type layer struct {
	title string
	risks []float64
}

// drawMaps puts the layers side by side, over one colour bar.
func drawMaps(path string, c country, layers ...layer) error {
	const side, bar = 220, 40
	colours := moreland.SmoothBlueRed()
	colours.SetMin(-math.Log(mostRisk))
	colours.SetMax(math.Log(mostRisk))
	width := vg.Length(side * len(layers))
	image := vgimg.New(width, side+bar)
	page := draw.New(image)
	for k, l := range layers {
		p := plot.New()
		p.Title.Text = l.title
		p.HideAxes()
		for i, risk := range l.risks {
			district, err := plotter.NewPolygon(hexagon(c.x[i], c.y[i]))
			if err != nil {
				return err
			}
			district.LineStyle.Color = color.White
			if district.Color, err = colours.At(min(max(math.Log(risk), colours.Min()), colours.Max())); err != nil {
				return err
			}
			p.Add(district)
		}
		p.Draw(draw.Crop(page, vg.Length(k*side), vg.Length((k+1)*side)-width, bar, 0))
	}
	key := plot.New()
	key.HideY()
	key.Add(&plotter.ColorBar{ColorMap: colours})
	key.X.Tick.Marker = plot.ConstantTicks{{Value: colours.Min(), Label: "1/3 or less"}, {Label: "relative risk 1"}, {Value: colours.Max(), Label: "3 or more"}}
	key.Draw(draw.Crop(page, width/4, -width/4, 0, -side))

	var png bytes.Buffer
	if _, err := (vgimg.PngCanvas{Canvas: image}).WriteTo(&png); err != nil {
		return err
	}
	return os.WriteFile(path, png.Bytes(), 0o644)
}

func hexagon(x, y float64) plotter.XYs {
	corners := make(plotter.XYs, 6)
	for k := range corners {
		sin, cos := math.Sincos(float64(k) * math.Pi / 3)
		corners[k] = plotter.XY{X: x + sin/math.Sqrt(3), Y: y + cos/math.Sqrt(3)}
	}
	return corners
}

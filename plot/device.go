package plot

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A device is a picture file being drawn. Its origin is at the bottom left.
type device interface {
	stroke(vg.Path, pen)
	fill(vg.Path, colour)
	write(label)
	finish(io.Writer) error
}

var devices = map[Format]func(width, height vg.Length) device{PNG: newPNG, SVG: newSVG, PDF: newPDF}

// moved returns a copy of path with every point passed through f.
func moved(path vg.Path, f func(vg.Point) vg.Point) vg.Path {
	path = slices.Clone(path)
	for i, part := range path {
		path[i].Pos, path[i].Control = f(part.Pos), nil
		for _, control := range part.Control {
			path[i].Control = append(path[i].Control, f(control))
		}
	}
	return path
}

// onCanvas draws shapes on one of gonum's canvases.
type onCanvas struct{ vg.CanvasWriterTo }

func (d onCanvas) stroke(path vg.Path, p pen) {
	d.SetColor(p.colour)
	d.SetLineWidth(p.width)
	d.SetLineDash(p.dashes, 0)
	d.Stroke(path)
}

func (d onCanvas) fill(path vg.Path, c colour) {
	d.SetColor(c)
	d.Fill(path)
}

type pngDevice struct{ onCanvas }

func newPNG(width, height vg.Length) device {
	return pngDevice{onCanvas{vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}}}
}

func (d pngDevice) write(l label) {
	if l.outline != nil {
		d.fill(moved(l.outline, l.place), l.colour)
		return
	}
	// Glyphs are sharpest when they start on a whole pixel.
	d.Push()
	d.Translate(snap(l.place(vg.Point{}), 2))
	if l.upright {
		d.Rotate(math.Pi / 2)
	}
	d.SetColor(l.colour)
	d.FillString(l.face(), vg.Point{}, l.text)
	d.Pop()
}

func (d pngDevice) finish(w io.Writer) error {
	_, err := d.WriteTo(w)
	return err
}

// snap rounds p to a grid with so many steps to the point.
func snap(p vg.Point, steps float64) vg.Point {
	round := func(v vg.Length) vg.Length { return vg.Length(math.Round(float64(v)*steps) / steps) }
	return vg.Point{X: round(p.X), Y: round(p.Y)}
}

// svgDevice writes its own text elements. Gonum's name one font and no anchor, so labels would
// drift in a viewer that has to use another.
type svgDevice struct {
	onCanvas
	height vg.Length
	text   bytes.Buffer
}

func newSVG(width, height vg.Length) device {
	return &svgDevice{onCanvas: onCanvas{vgsvg.New(width, height)}, height: height}
}

func coarse(p vg.Point) vg.Point { return snap(p, 10) }

func (d *svgDevice) stroke(path vg.Path, p pen)  { d.onCanvas.stroke(moved(path, coarse), p) }
func (d *svgDevice) fill(path vg.Path, c colour) { d.onCanvas.fill(moved(path, coarse), c) }

func (d *svgDevice) write(l label) {
	x, y := l.at.X, d.height-l.at.Y
	fmt.Fprintf(&d.text, `<text x="%.1f" y="%.1f" font-size="%g" fill="#%02x%02x%02x"`, x, y, l.size, l.colour.R, l.colour.G, l.colour.B)
	if l.anchor > 0 {
		fmt.Fprintf(&d.text, ` text-anchor="%s"`, map[vg.Length]string{centred: "middle", flushRight: "end"}[l.anchor])
	}
	if l.bold {
		d.text.WriteString(` font-weight="bold"`)
	}
	if l.upright {
		fmt.Fprintf(&d.text, ` transform="rotate(-90 %.1f %.1f)"`, x, y)
	}
	fmt.Fprintf(&d.text, ">%s</text>\n", html.EscapeString(l.text))
}

func (d *svgDevice) finish(w io.Writer) error {
	var shapes bytes.Buffer
	if _, err := d.WriteTo(&shapes); err != nil {
		return err
	}
	open := bytes.TrimSuffix(bytes.TrimSpace(shapes.Bytes()), []byte("</svg>"))
	open = bytes.Replace(open, []byte("<g "), []byte(`<g stroke-linejoin="round" `), 1)
	_, err := fmt.Fprintf(w, "%s<g font-family=\"Liberation Sans,Arial,Helvetica,sans-serif\">\n%s</g>\n</svg>\n", open, &d.text)
	return err
}

package plot

import (
	"io"
	"strings"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
)

// pdfDevice draws with the library that is under gonum's PDF canvas. That canvas knows only
// Windows-1252, so it would garble even a Greek name, and it embeds whole fonts.
type pdfDevice struct {
	*fpdf.Fpdf
	height vg.Length
}

var pdfStyles = map[bool]string{false: "", true: "B"}

func newPDF(width, height vg.Length) device {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	for _, bold := range []bool{false, true} {
		// Subsetting writes to the bytes that it is given.
		doc.AddUTF8FontFromBytes("sans", pdfStyles[bold], append([]byte(nil), builtinFiles[bold]...))
	}
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	return pdfDevice{doc, height}
}

func (d pdfDevice) xy(p vg.Point) (x, y float64) { return p.X.Points(), (d.height - p.Y).Points() }

func (d pdfDevice) draw(path vg.Path, c colour, operator string) {
	d.SetAlpha(float64(c.A)/255, "Normal")
	for _, part := range path {
		x, y := d.xy(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			d.MoveTo(x, y)
		case vg.LineComp:
			d.LineTo(x, y)
		case vg.CurveComp:
			x0, y0 := d.xy(part.Control[0])
			x1, y1 := d.xy(part.Control[1])
			d.CurveBezierCubicTo(x0, y0, x1, y1, x, y)
		case vg.CloseComp:
			d.ClosePath()
		}
	}
	d.DrawPath(operator)
}

func (d pdfDevice) stroke(path vg.Path, p pen) {
	var dashes []float64
	for _, dash := range p.dashes {
		dashes = append(dashes, dash.Points())
	}
	d.SetDashPattern(dashes, 0)
	d.SetLineWidth(p.width.Points())
	d.SetDrawColor(int(p.colour.R), int(p.colour.G), int(p.colour.B))
	d.draw(path, p.colour, "D")
}

func (d pdfDevice) fill(path vg.Path, c colour) {
	d.SetFillColor(int(c.R), int(c.G), int(c.B))
	d.draw(path, c, "F")
}

func (d pdfDevice) write(l label) {
	const visible, invisible = 0, 3
	mode := visible
	if l.outline != nil {
		// The outline is what is seen. Unseen text over it can be searched and copied.
		d.fill(moved(l.outline, l.place), l.colour)
		mode = invisible
	}
	d.SetAlpha(1, "Normal")
	d.SetFont("sans", pdfStyles[l.bold], l.size.Points())
	d.SetTextColor(int(l.colour.R), int(l.colour.G), int(l.colour.B))
	x, y := d.xy(l.place(vg.Point{}))
	d.TransformBegin()
	d.SetTextRenderingMode(mode)
	if l.upright {
		d.TransformRotate(90, x, y)
	}
	d.Text(x, y, strings.Map(func(r rune) rune {
		if r > 0xffff { // beyond the library's 16-bit codes
			return -1
		}
		return r
	}, l.text))
	d.TransformEnd()
}

func (d pdfDevice) finish(w io.Writer) error { return d.Output(w) }

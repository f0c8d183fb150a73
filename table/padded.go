package table

import "strings"

// paddedLines reads as CSV whose rows all have the width of the widest.
type paddedLines struct {
	lines        []paddedLine
	width        int
	size, filled allowance // the bytes of the cells, and the rows that have any
	current      strings.Reader
}

type paddedLine struct {
	text  string
	width int
}

var inQuotes = strings.NewReplacer(`"`, `""`, "\r\n", " ", "\n", " ", "\r", " ")

// add reports whether the text is still within its allowance. One shared string or one far cell can make it huge.
func (p *paddedLines) add(cells []string, allowed allowance) bool {
	cells = cells[:usedWidth(cells)]
	if len(cells) > 0 {
		p.filled++
	}
	p.width = max(p.width, len(cells))
	for i, cell := range cells {
		if p.size += allowance(len(cell)); p.size+p.filled*allowance(p.width) > allowed {
			return false
		}
		if cells[i] = strings.TrimSuffix(cell, midnight); strings.ContainsAny(cell, "\",\r\n") {
			cells[i] = `"` + inQuotes.Replace(cell) + `"`
		}
	}
	p.lines = append(p.lines, paddedLine{strings.Join(cells, ","), len(cells)})
	return true
}

func (p *paddedLines) Read(into []byte) (int, error) {
	if p.current.Len() == 0 && len(p.lines) > 0 {
		line := p.lines[0]
		if line.width > 0 {
			line.text += strings.Repeat(",", p.width-line.width)
		}
		p.current.Reset(line.text + "\n")
		p.lines[0], p.lines = paddedLine{}, p.lines[1:]
	}
	return p.current.Read(into)
}

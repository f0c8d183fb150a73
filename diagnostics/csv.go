package diagnostics

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
)

// WriteCSV writes the table with one line for each element, and the columns that
// JSON has. Figures have all their digits, and an undefined one is empty. A name
// that a spreadsheet would run as a formula gets a leading apostrophe.
func (s Summary) WriteCSV(to io.Writer) error {
	if to == nil {
		return failure.Errorf("diagnostics", "the writer is nil")
	}
	w := bufio.NewWriter(to) // It keeps its first error for Flush.
	fmt.Fprintf(w, "name,role,%s,undefined\n", strings.Join(headings[:], ","))
	for _, r := range s.Rows {
		cells := []string{display.SheetText(r.Name), r.Role.String()}
		for _, v := range [numFigures]float64{r.Mean, r.SD, r.HDILow, r.HDIHigh, r.MCSEMean, r.MCSESD, r.BulkESS, r.TailESS, r.RHat} {
			cells = append(cells, display.SheetNumber(v))
		}
		if cells = append(cells, ""); r.Undefined != nil {
			cells[len(cells)-1] = display.SheetText(r.Undefined.Error())
		}
		fmt.Fprintln(w, strings.Join(cells, ","))
	}
	return w.Flush()
}

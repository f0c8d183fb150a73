package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/storage/signature"
)

// ErrFormat matches the error for a file that is neither text, a workbook nor gzip.
var ErrFormat = errors.New("save the table as CSV or .xlsx")

func wrongFormat(name string) error { return fmt.Errorf("this is %s; %w", name, ErrFormat) }

// checkFormat names a file that is not text, from its first bytes.
func checkFormat(head string) error {
	switch name := signature.Name(head); {
	case name == "":
		return nil
	case strings.HasPrefix(head, signature.Gzip):
		return wrongFormat("gzip inside gzip")
	case strings.HasPrefix(head, signature.Zip):
		return wrongFormat(name + " inside gzip")
	default:
		return wrongFormat(name)
	}
}

// nameArchive says what a zip archive with no workbook is, from the name of one of its parts.
func nameArchive(parts []string) string {
	for _, part := range parts {
		switch {
		case part == "content.xml":
			return "an OpenDocument file, such as .ods"
		case part == "xl/workbook.bin":
			return "an .xlsb workbook"
		case strings.HasSuffix(part, ".iwa"):
			return "a file of Apple's Numbers"
		}
	}
	return "a zip archive that is not a workbook"
}

package formula

import (
	"cmp"
	"fmt"
	"strings"
)

// parseSubset reads a condition on a row, or returns nil if there is none.
func parseSubset(text string) (*node, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	n, err := parse(text, 0)
	if err != nil {
		return nil, err
	}
	return n, cmp.Or(checkArithmetic(n), checkRowwise(n))
}

// checkRowwise refuses a function of a whole column, under which a subset of the subset would differ.
func checkRowwise(n *node) error {
	if n.calls("scale") || n.calls("center") {
		return n.errorf("%s cannot be used in a subset", n.text)
	}
	for _, arg := range n.args {
		if err := checkRowwise(arg); err != nil {
			return err
		}
	}
	return nil
}

// subset keeps the rows that meet a condition.
func (f frame) subset(condition *node, dropMissing bool) (frame, error) {
	f, err := f.complete(columnsIn(condition), dropMissing)
	if err != nil {
		return f, err
	}
	holds, err := f.truths(condition)
	if err != nil {
		return f, err
	}
	var kept []int
	for row, value := range holds {
		if value == 1 {
			kept = append(kept, row)
		}
	}
	if kept == nil {
		return f, fmt.Errorf("none of the %d rows meets the subset %v", f.Len(), condition)
	}
	f.excluded = f.Len() - len(kept)
	f.Table, err = f.Select(kept)
	return f, err
}

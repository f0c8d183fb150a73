package formula

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

// factor gives each row one of some levels.
type factor struct {
	levels []string
	codes  []int
}

// isCategorical reports whether n is taken as categories. The first data decide.
func (f frame) isCategorical(n *node) bool {
	if n.isFactor() || !f.learning {
		return n.isFactor() || f.memory.Levels[n.String()] != nil
	}
	return f.holdsText(n)
}

// categories returns the levels that occur in these rows.
func (f frame) categories(n *node) (found factor, err error) {
	column, err := f.cells(n.unfactored())
	if err == nil {
		found.levels, found.codes = column.Categories()
		err = column.CheckCodes()
	}
	return found, err
}

// ordered returns the levels that n asks for, given those that occur.
func ordered(n *node, found []string) ([]string, error) {
	if n.declaresOrder() {
		return declaredLevels(n)
	} else if !n.isFactor() {
		return found, nil
	}
	levels, err := ordered(n.args[0], found)
	if err != nil || !n.calls("relevel") {
		return levels, err
	}
	first, _ := reference(n) // the parser has checked it
	at := slices.Index(levels, first)
	if at < 0 {
		return nil, n.args[1].errorf("%s has no level %q%s", labelOf(n), first, display.Suggest(first, levels))
	}
	return slices.Concat([]string{first}, levels[:at], levels[at+1:]), nil
}

// factor codes the rows by the design's levels of n, of which there are at least two.
func (f frame) factor(n *node) (factor, error) {
	found, err := f.categories(n)
	if err != nil {
		return found, err
	}
	if f.learning {
		levels, err := ordered(n, found.levels)
		if err != nil {
			return found, err
		}
		if len(levels) < 2 {
			return found, n.errorf("%s has only one level, %q, so there is nothing to compare it with", labelOf(n), levels[0])
		}
		f.memory.Levels[n.String()] = levels
	}
	known := f.memory.Levels[n.String()]
	if len(known) < 2 {
		return found, errNotStored("the levels", n.String())
	}
	coded := found.extending(known)
	if row := slices.IndexFunc(coded.codes, func(code int) bool { return code >= len(known) }); row >= 0 {
		return coded, fmt.Errorf("%s, column %q: %q is not one of the model's levels, which are %s",
			f.Where(row), labelOf(n), coded.levels[coded.codes[row]], listed(known))
	}
	return coded, nil
}

// extending recodes x so that its levels are the known ones, and then any others.
func (x factor) extending(known []string) factor {
	codeOf := make(map[string]int, len(known))
	for code, level := range known {
		codeOf[level] = code
	}
	levels, recoded := slices.Clone(known), make([]int, len(x.levels))
	for i, level := range x.levels {
		code, ok := codeOf[level]
		if !ok {
			code, levels = len(levels), append(levels, level)
		}
		recoded[i] = code
	}
	for row, code := range x.codes {
		x.codes[row] = recoded[code]
	}
	return factor{levels, x.codes}
}

// groups gives each row its group. Groups that the design has not seen come last.
func (f frame) groups(g groupTerm) (cells factor, err error) {
	for i, v := range g.by {
		next, err := f.categories(v.node)
		if err != nil {
			return cells, err
		}
		if len(g.by) > 1 {
			for k, level := range next.levels {
				next.levels[k] = separable(level, ":")
			}
		}
		if i > 0 {
			next = cells.cross(next)
		}
		cells = next
	}
	if f.learning && len(cells.levels) < 2 {
		return cells, g.at.errorf("every row has the same %v, %q, so nothing can vary by it", g.by, cells.levels[0])
	} else if f.learning {
		f.memory.Groups[g.by.String()] = cells.levels
	}
	known := f.memory.Groups[g.by.String()]
	if known == nil {
		return cells, errNotStored("the groups", g.by.String())
	}
	return cells.extending(known), nil
}

// cross returns the pairs of levels that occur.
func (x factor) cross(y factor) factor {
	codeOf := map[[2]int]int{}
	for row := range x.codes {
		codeOf[[2]int{x.codes[row], y.codes[row]}] = 0
	}
	crossed := factor{codes: make([]int, len(x.codes))}
	for code, pair := range slices.SortedFunc(maps.Keys(codeOf), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		codeOf[pair], crossed.levels = code, append(crossed.levels, x.levels[pair[0]]+":"+y.levels[pair[1]])
	}
	for row := range x.codes {
		crossed.codes[row] = codeOf[[2]int{x.codes[row], y.codes[row]}]
	}
	return crossed
}

// separable quotes a level if joining it to others would be ambiguous.
func separable(level, separator string) string {
	if strings.ContainsAny(level, separator+`"`) {
		return quote(level, `"`)
	}
	return level
}

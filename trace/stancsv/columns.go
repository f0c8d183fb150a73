package stancsv

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// The columns that Stan's sampler adds.
const (
	logDensityColumn = "lp__"
	acceptColumn     = "accept_stat__"
	stepSizeColumn   = "stepsize__"
	depthColumn      = "treedepth__"
	stepsColumn      = "n_leapfrog__"
	divergentColumn  = "divergent__"
	energyColumn     = "energy__"
)

// variablesKey starts the comment that keeps what Stan's names cannot: labels,
// roles and the names as they were. It is encoded so that no name can end the
// comment or run as a spreadsheet's formula.
const variablesKey = "kurumi_variables"

func encodeVariables(variables []trace.Variable) string {
	text, _ := json.Marshal(variables) // It holds only text and whole numbers.
	return base64.RawURLEncoding.EncodeToString(text)
}

// decodeVariables returns the variables of the comment, if they still describe
// the columns.
func decodeVariables(comment string, fromColumns []trace.Variable) []trace.Variable {
	var variables []trace.Variable
	text, err := base64.RawURLEncoding.DecodeString(comment)
	if err != nil || json.Unmarshal(text, &variables) != nil {
		return fromColumns
	}
	if _, err := (trace.Layout{Chains: 1, Variables: variables}).Width(); err != nil {
		return fromColumns
	}
	names, rest := stanNames(variables), fromColumns
	sameSize := func(a, b trace.Dim) bool { return a.Size == b.Size }
	for k, v := range variables {
		if v.Size() == 0 {
			continue
		}
		if len(rest) == 0 || rest[0].Name != names[k] || !slices.EqualFunc(rest[0].Dims, v.Dims, sameSize) {
			return fromColumns
		}
		rest = rest[1:]
	}
	if len(rest) > 0 {
		return fromColumns
	}
	return variables
}

var (
	notInName = regexp.MustCompile(`[^\pL\pN_]+`)
	// element matches "beta.2.1", and R's "beta[2,1]".
	element = regexp.MustCompile(`^(?:([^.:\[]+)\.(\d+(?:\.\d+)*)|([^\[]+)\[(\d+(?:,\d+)*)\])$`)
)

func isStanName(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsLetter(first) && !notInName.MatchString(name)
}

// stanNames gives each variable a different name that starts with a letter, has
// only letters, digits and underscores, and does not end like the sampler's.
// A name that is already so is kept.
func stanNames(variables []trace.Variable) []string {
	names, taken := make([]string, len(variables)), map[string]int{}
	for k, v := range variables {
		if isStanName(v.Name) && !strings.HasSuffix(v.Name, "__") {
			names[k], taken[v.Name] = v.Name, 1
		}
	}
	for k, v := range variables {
		if names[k] != "" {
			continue
		}
		base := strings.Trim(notInName.ReplaceAllString(v.Name, "_"), "_")
		if !isStanName(base) {
			base = "v" + base
		}
		for names[k] = base; taken[names[k]] > 0; {
			taken[base]++
			names[k] = base + "_" + strconv.Itoa(taken[base])
		}
		taken[names[k]] = 1
	}
	return names
}

// columnsOf returns the columns' names in Stan's order, and the place in a draw
// of each one's value.
func columnsOf(variables []trace.Variable) (names []string, places []int) {
	program := slices.ContainsFunc(variables, func(v trace.Variable) bool { return len(v.Dims) > 0 && v.Dims[0].FromOne })
	for k, name := range stanNames(variables) {
		v, first := variables[k], len(places)
		if program && name == strings.ReplaceAll(v.Name, ".", "_") { // Only the fields of a tuple have dots.
			name = strings.ReplaceAll(v.Name, ".", ":")
		}
		for _, at := range draws.ColumnMajor(v) {
			places = append(places, first+at)
			indices := ""
			for _, d := range slices.Backward(v.Dims) {
				indices, at = "."+strconv.Itoa(at%d.Size+1)+indices, at/d.Size
			}
			names = append(names, name+indices)
		}
	}
	return names, places
}

// table says where the columns of a file go.
type table struct {
	columns   []string
	variables []trace.Variable
	places    []int          // in a draw, for each column; -1 for the sampler's
	sampler   map[string]int // the sampler's columns
	width     int
}

// newTable joins elements into arrays. Any other column, such as a part of a
// tuple or of a complex number, is a scalar under its own name.
func newTable(columns []string) (*table, error) {
	t := &table{columns: columns, places: make([]int, len(columns)), sampler: map[string]int{}}
	indices, members, owners := make([][]int, len(columns)), [][]int{}, map[string]int{}
	seen := map[string]bool{}
	for j, column := range columns {
		if column == "" {
			return nil, fmt.Errorf("column %d has no name", j+1)
		} else if seen[column] {
			return nil, fmt.Errorf("two columns are named %q", column)
		}
		seen[column] = true
		if strings.HasSuffix(column, "__") {
			t.sampler[column], t.places[j] = j, -1
			continue
		}
		var name string
		name, indices[j] = parseColumn(column)
		if _, known := owners[name]; !known {
			owners[name], members = len(members), append(members, nil)
			t.variables = append(t.variables, trace.Variable{Name: name, Dims: make([]trace.Dim, len(indices[j]))})
		}
		members[owners[name]] = append(members[owners[name]], j)
	}
	for k := range t.variables {
		if err := t.place(&t.variables[k], members[k], indices); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func parseColumn(column string) (name string, indices []int) {
	parts := element.FindStringSubmatch(column)
	if parts == nil {
		return column, nil
	}
	for digits := range strings.FieldsFuncSeq(parts[2]+parts[4], func(r rune) bool { return r == '.' || r == ',' }) {
		index, _ := strconv.Atoi(digits) // Too large a number is clamped, and refused as a gap.
		indices = append(indices, index)
	}
	return parts[1] + parts[3], indices
}

// place finds a variable's shape from its columns, and their places.
func (t *table) place(v *trace.Variable, members []int, indices [][]int) error {
	broken := fmt.Errorf("the columns of %q do not make a whole array counted from 1", v.Name)
	for _, j := range members {
		if len(indices[j]) != len(v.Dims) || slices.Contains(indices[j], 0) {
			return broken
		}
		for k, index := range indices[j] {
			v.Dims[k].Size = max(v.Dims[k].Size, index)
		}
	}
	size := 1.0
	for _, d := range v.Dims {
		size *= float64(d.Size)
	}
	if size != float64(len(members)) {
		return broken
	}
	filled := make([]bool, len(members))
	for _, j := range members {
		at := 0
		for k, index := range indices[j] {
			at = at*v.Dims[k].Size + index - 1
		}
		if filled[at] {
			return broken
		}
		filled[at], t.places[j] = true, t.width+at
	}
	t.width += len(members)
	return nil
}

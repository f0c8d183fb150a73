package conform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
)

// Answers are what CmdStan gives for one program and data set.
type Answers struct {
	Version string `json:"version,omitempty"`
	// Failure says why CmdStan could not evaluate the program. There are then no points.
	Failure string `json:"failure,omitempty"`
	// Columns name the values, as in CmdStan's CSV files.
	Columns []string `json:"columns,omitempty"`
	// Random lists the variables that change between draws at one point. Their values are recorded as NaN.
	Random     []string    `json:"random,omitempty"`
	Points     []Point     `json:"points,omitempty"`
	Rejections []Rejection `json:"rejections,omitempty"`
	// Fit is nil unless the sampler was run too.
	Fit *Fit `json:"fit,omitempty"`
}

// A Point is one at which CmdStan's log density and gradient are finite.
type Point struct {
	Unconstrained   Numbers `json:"unconstrained"`
	LogDensity      float64 `json:"log_density"`
	WithoutJacobian float64 `json:"without_jacobian"`
	Gradient        Numbers `json:"gradient"`
	// Values end early if the generated quantities raised an error.
	Values Numbers `json:"values"`
}

// A Rejection is a point at which CmdStan raises an error, or has no finite log density.
type Rejection struct {
	Unconstrained Numbers `json:"unconstrained"`
	Reason        string  `json:"reason"`
}

// Numbers are in JSON as an array, with "NaN", "+Inf" and "-Inf" as strings.
type Numbers []float64

// MarshalJSON implements [json.Marshaler].
func (n Numbers) MarshalJSON() ([]byte, error) {
	elements := make([]any, len(n))
	for i, x := range n {
		elements[i] = x
		if !isFinite(x) {
			elements[i] = fmt.Sprint(x)
		}
	}
	return json.Marshal(elements)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Numbers) UnmarshalJSON(text []byte) error {
	*n = nil
	for _, field := range bytes.FieldsFunc(text, func(r rune) bool { return r == ',' || r <= ' ' || r == '[' || r == ']' || r == '"' }) {
		x, err := strconv.ParseFloat(string(field), 64)
		if err != nil {
			return err
		}
		*n = append(*n, x)
	}
	return nil
}

func isFinite(x float64) bool {
	return !math.IsNaN(x) && !math.IsInf(x, 0)
}

// ReadAnswers reads a file that [Answers.WriteFile] wrote.
func ReadAnswers(path string) (*Answers, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var a Answers
	if err := json.Unmarshal(text, &a); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if a.Failure == "" && len(a.Points) == 0 {
		return nil, fmt.Errorf("%s has no points", path)
	}
	return &a, nil
}

// key matches where a key starts. A quote within a string has a backslash before it.
var key = regexp.MustCompile(`(?:\{|,)"\w+":`)

// WriteFile writes the answers as JSON, with a line for each key.
func (a *Answers) WriteFile(path string) error {
	text, err := json.Marshal(a)
	if err != nil {
		return err
	}
	text = key.ReplaceAllFunc(text, func(found []byte) []byte { return fmt.Appendf(nil, "%c\n%s", found[0], found[1:]) })
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

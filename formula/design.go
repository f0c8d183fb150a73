package formula

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Design is a formula with all that it took from its data: levels, the constants
// of scale, and priors. It marshals to JSON, so that a stored fit can carry it.
// It never changes once made, and is safe for concurrent use.
type Design struct {
	stored  storedDesign
	formula *formula
	family  *family
}

const storedVersion = 1

type storedDesign struct {
	Version int      `json:"version"`
	Formula string   `json:"formula"`
	Dot     []string `json:"dot,omitempty"` // the columns that a dot stands for
	Family  string   `json:"family"`
	Priors  []Prior  `json:"priors"`
	memory
}

var errNoDesign = errors.New("the design is empty; get one from Build or from JSON")

// Formula returns the formula as it was given.
func (d *Design) Formula() string { return d.record().Formula }

// Family returns the name of the family.
func (d *Design) Family() string { return d.record().Family }

// Priors returns the prior of every parameter but the effects of groups.
func (d *Design) Priors() []Prior { return slices.Clone(d.record().Priors) }

func (d *Design) record() storedDesign {
	if d == nil {
		return storedDesign{}
	}
	return d.stored
}

func (d *Design) isEmpty() bool { return d == nil || d.formula == nil }

// Response returns the name of the model's observation.
func (d *Design) Response() string {
	if d.isEmpty() {
		return ""
	}
	label := labelOf(d.formula.response)
	if slices.ContainsFunc(d.stored.Priors, func(p Prior) bool { return p.Name == label }) {
		return quote(label, "`")
	}
	return label
}

// ResponseLevels returns the categories that the responses 0, 1, … stand for, or
// nil if the responses are plain numbers.
func (d *Design) ResponseLevels() []string {
	if d.isEmpty() {
		return nil
	}
	return slices.Clone(d.stored.Levels[d.formula.response.String()])
}

// String describes the model and lists its priors, one to a line.
func (d *Design) String() string {
	if d.isEmpty() {
		return "empty design"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Formula: %s\nFamily: %s", d.stored.Formula, d.stored.Family)
	if levels := d.ResponseLevels(); d.family == ordinal {
		fmt.Fprintf(&b, ", with %s", strings.Join(levels, " < "))
	} else if len(levels) == 2 {
		fmt.Fprintf(&b, ", for the probability of %q and not %q", levels[1], levels[0])
	}
	b.WriteString("\nPriors:")
	for _, p := range d.stored.Priors {
		if fmt.Fprintf(&b, "\n  %v", p); p.Default {
			b.WriteString("  (default)")
		}
	}
	return b.String()
}

// MarshalJSON writes the formula, family, priors, levels, groups and scales.
func (d Design) MarshalJSON() ([]byte, error) {
	if d.isEmpty() {
		return nil, errNoDesign
	}
	return json.Marshal(d.stored)
}

// UnmarshalJSON reads what [Design.MarshalJSON] wrote.
func (d *Design) UnmarshalJSON(data []byte) error {
	var next Design
	if err := json.Unmarshal(data, &next.stored); err != nil {
		return fmt.Errorf("reading a design: %w", err)
	}
	if next.stored.Version != storedVersion {
		return fmt.Errorf("the design has version %d, but this program reads version %d", next.stored.Version, storedVersion)
	}
	if err := next.interpret(func(_, _ *node) []string { return next.stored.Dot }); err != nil {
		return fmt.Errorf("reading a design: %w", err)
	}
	*d = next
	return nil
}

// interpret reads the stored formula and family.
func (d *Design) interpret(others func(left, right *node) []string) (err error) {
	if d.formula, err = parseFormula(d.stored.Formula, others); err != nil {
		return err
	}
	if d.family, err = findFamily(d.stored.Family, d.formula); err == nil {
		d.stored.Family = d.family.name
	}
	return err
}

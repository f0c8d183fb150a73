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
	link    *chanceLink // nil if the family has no choice of one
	subset  *node
}

const storedVersion = 1

type storedDesign struct {
	Version int      `json:"version"`
	Formula string   `json:"formula"`
	Dot     []string `json:"dot,omitempty"` // the columns that a dot stands for
	Family  string   `json:"family"`        // with its link, unless that is the usual one
	Subset  string   `json:"subset,omitempty"`
	Priors  []Prior  `json:"priors"`
	// Rows counts those that were fitted, if a prior depends on that.
	Rows int `json:"rows,omitempty"`
	memory
}

var errNoDesign = errors.New("the design is empty; get one from Build or from JSON")

// Formula returns the formula as it was given.
func (d *Design) Formula() string { return d.record().Formula }

// Family returns the name of the family, without its link.
func (d *Design) Family() string {
	if d.isEmpty() {
		return ""
	}
	return d.family.name
}

// Link returns the name of the function that takes the mean to the linear predictor.
func (d *Design) Link() string {
	if d.isEmpty() {
		return ""
	} else if d.link != nil {
		return d.link.name
	}
	return d.family.linkName
}

// IsDiscrete reports whether the responses are counts or categories.
func (d *Design) IsDiscrete() bool { return !d.isEmpty() && d.family.isDiscrete() }

// Priors returns the prior of every parameter but the effects of groups, and the like vectors of smooths and horseshoes.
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
	} else if d.family == categorical && len(levels) > 0 {
		fmt.Fprintf(&b, ", for the odds of each category against %q", levels[0])
	} else if len(levels) == 2 {
		fmt.Fprintf(&b, ", for the probability of %q and not %q", levels[1], levels[0])
	}
	if d.subset != nil {
		fmt.Fprintf(&b, "\nSubset: %s", d.stored.Subset)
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

// interpret reads the stored formula, family and subset.
func (d *Design) interpret(others func(left, right *node) []string) (err error) {
	if d.formula, err = parseFormula(d.stored.Formula, others); err != nil {
		return err
	}
	if d.family, d.link, err = findFamily(d.stored.Family, d.formula); err != nil {
		return err
	}
	d.stored.Family = d.family.name
	if d.Link() != d.family.linkName {
		d.stored.Family += "(" + d.Link() + ")"
	}
	if d.subset, err = parseSubset(d.stored.Subset); err != nil {
		return err
	}
	return d.family.check(d.formula)
}

package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/app/stanfit"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// A subject is what the command fits: a regression or a program, with its data.
type subject interface {
	// AddTo makes a new store keep it. Attributes and SaveData do so in two steps.
	AddTo(*store.Options) error
	Attributes() (map[string]string, error)
	SaveData(*store.Store) error
	model(*cobra.Command) (*model.Model, error)
	// isSmall reports whether its model is likely to be quick, and its draws few.
	isSmall(*model.Model) bool
	// describe returns whole lines.
	describe() string
}

// subjectOf returns nil for a store that the command did not make.
func subjectOf(s *store.Store) (subject, error) {
	if about, err := stanfit.Of(s); err == nil {
		return program{about}, nil
	}
	about, err := formula.FitOf(s)
	if errors.Is(err, formula.ErrNoFormula) {
		return nil, nil
	}
	return regression{about}, err
}

// The limits of a small regression, and of a small program's data and draw.
const (
	smallRows      = 1000
	smallDataBytes = 100_000
	smallDraw      = 2500
)

type regression struct{ *formula.Fit }

func (r regression) SaveData(s *store.Store) error { return r.SaveRows(s) }

func (r regression) model(*cobra.Command) (*model.Model, error) {
	built, err := r.Regression()
	if err != nil {
		return nil, err
	}
	return built.Model, nil
}

func (r regression) isSmall(*model.Model) bool { return r.RowsUsed <= smallRows }

func (r regression) describe() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Data: %s, %d rows\n", r.Source, r.RowsUsed)
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "  %s\n", f.Message)
	}
	fmt.Fprintln(&b, r.Design)
	return b.String()
}

type program struct{ *stanfit.Fit }

func (p program) model(cmd *cobra.Command) (*model.Model, error) {
	return p.Model(printer{cmd.ErrOrStderr()})
}

func (p program) isSmall(m *model.Model) bool {
	definition, err := m.Definition()
	width := 0
	for _, site := range definition.Sites {
		width += trace.Variable{Dims: site.Dims}.Size()
	}
	return err == nil && width <= smallDraw && p.DataBytes() <= smallDataBytes
}

func (p program) describe() string {
	if p.Source == "" {
		return fmt.Sprintf("Program: %s\n", p.Program.Name)
	}
	return fmt.Sprintf("Program: %s\nData: %s\n", p.Program.Name, p.Source)
}

// A printer keeps a program's print statements from controlling the terminal.
type printer struct{ to io.Writer }

func (p printer) Write(text []byte) (int, error) {
	_, err := io.WriteString(p.to, printable(string(text)))
	return len(text), err
}

package mcmc

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/internal/storage/plain"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// checkpoint is a chain between two iterations.
type checkpoint struct {
	Status  status
	Sampler string // its own bytes; empty before a chain has begun
}

// note is the part of a checkpoint that every version can read.
type note struct {
	Kernels string `json:"kernels"`
}

// kernels names the arithmetic in use. Others give other last digits, and so other draws.
func kernels() string { return vec.Arithmetic() }

func notesOf(s *store.Store) []note {
	notes := make([]note, s.NumChains())
	for index, text := range inner(&s.Group).Notes() {
		_ = json.Unmarshal(text, &notes[index]) // A chain that has not begun has none.
	}
	return notes
}

func (c *chain) encodeCheckpoint() (drawstore.Checkpoint, error) {
	sampler, err := c.samplerState()
	if err != nil {
		return drawstore.Checkpoint{}, err
	}
	state, errState := plain.Marshal(&checkpoint{Status: c.status, Sampler: string(sampler)})
	text, errNote := json.Marshal(note{Kernels: kernels()})
	return drawstore.Checkpoint{Wanted: c.run.wanted, Work: c.Work, Note: text, State: state}, errors.Join(errState, errNote)
}

// decodeCheckpoint reads the checkpoint of a chain with so many draws. Of another
// version's it keeps what the store itself knows. The sampler's state is passed on,
// for the chain to find unreadable if it has to go on.
func decodeCheckpoint(stored drawstore.Checkpoint, draws int) (c checkpoint, err error) {
	if len(stored.State) == 0 {
		return c, nil
	}
	switch err := plain.Unmarshal(stored.State, &c); {
	case errors.Is(err, plain.ErrOtherType):
		begun := draws > 0
		return checkpoint{Sampler: string(stored.State), Status: status{
			Work:    stored.Work,
			Arrival: arrival{Arrived: begun, Compared: begun},
			Plan:    plan{Final: begun},
			Attempt: attempt{Draws: draws},
		}}, nil
	case err != nil:
		return c, unreadable(err)
	}
	if s := &c.Status; s.Work.Restarts < 0 || s.Plan.Retunes < 0 || s.Plan.Retunes > mostRetunes || s.Plan.Stride > mostStride {
		return c, unreadable(errors.New("a count is out of range"))
	}
	return c, nil
}

func unreadable(cause error) error {
	return fmt.Errorf("%w: a checkpoint cannot be read: %w", store.ErrCorrupt, cause)
}

func readCheckpoint(s *store.Store, chain int) (checkpoint, error) {
	stored, err := inner(&s.Group).Checkpoint(chain)
	if err != nil {
		return checkpoint{}, err
	}
	return decodeCheckpoint(stored, s.Lengths()[chain])
}

// carryOver has a chain that another version began warm up again, from its last
// draw. It keeps its draws.
func (c *chain) carryOver() error {
	c.Work.Restarts++
	c.marginal = target.NewMarginal(c.evaluator, !c.Whitens) // without the stored settings
	if c.Attempt.Draws == 0 || c.run.choice != nil {
		return nil
	}
	g, err := c.run.disk.OpenGroup(store.Posterior)
	if err != nil {
		return err
	}
	return g.EachDraw(c.index, func(d trace.Draw) error {
		c.From = append(c.From[:0], d.Values...)
		return nil
	})
}

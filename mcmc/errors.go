package mcmc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/inference/identity"
)

var (
	// ErrUnreliable marks draws that are unfit for use: the chains disagree or mix
	// too slowly, over 2% of the draws diverged, or there are too few to tell.
	ErrUnreliable = errors.New("the draws are unreliable")
	// ErrImproper marks a posterior whose total mass is infinite.
	ErrImproper = errors.New("the posterior is improper")
	// ErrLowESS marks a run that reached its most draws before its TargetESS.
	ErrLowESS = errors.New("the effective sample size is short of its target")
	// ErrTooLarge marks a run that was refused because memory could not hold its draws.
	ErrTooLarge = errors.New("the draws would not fit in memory")
	// ErrMismatch marks a stored run that this model, data and options cannot continue.
	ErrMismatch = identity.ErrMismatch

	errInterrupted = errors.New("interrupted")
	errExited      = errors.New("a function ended its goroutine")
)

// An OptionError says that a field of [Options] is out of its range.
type OptionError struct {
	Option string
	Value  any
	// Rule says what would be right.
	Rule string
}

func (e *OptionError) Error() string { return fmt.Sprintf("%s is %v; %s", e.Option, e.Value, e.Rule) }

// A MismatchError says how a run differs from a stored one, in the field Differences.
// It matches [ErrMismatch].
type MismatchError = identity.MismatchError

// A startError says that a chain found nowhere to start, with these values given.
type startError struct {
	error
	given map[string][]float64
}

func (e *startError) Unwrap() error { return e.error }

// A PanicError holds a panic in a user's function or callback, in the fields Value
// and Stack. It unwraps to the value if that is an error. Packages optimize, predict
// and calibrate return it too.
type PanicError = failure.Panic

// prefixed marks an error as this package's.
func prefixed(err error) error { return failure.In("mcmc", err) }

func stopped(ctx context.Context, draws int) error {
	err := ctx.Err()
	if cause := context.Cause(ctx); !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", err, cause)
	}
	return fmt.Errorf("stopped after %d draws: %w", draws, err)
}

// alike reports whether two chains failed in the same way. Chains that were given the same
// values and found no start did, though each shows a random point of its own.
func alike(a, b error) bool {
	first, aIsStart := errors.AsType[*startError](a)
	second, bIsStart := errors.AsType[*startError](b)
	if aIsStart && bIsStart {
		return maps.EqualFunc(first.given, second.given, floats.Same)
	}
	return a.Error() == b.Error()
}

// joinFailures makes one error of the chains', giving the first of those that are alike.
func joinFailures(failures []error) error {
	var distinct []error
	var chains [][]string
	for chain, err := range failures {
		if err == nil {
			continue
		}
		i := slices.IndexFunc(distinct, func(earlier error) bool { return alike(earlier, err) })
		if i < 0 {
			i = len(distinct)
			distinct = append(distinct, err)
			chains = append(chains, nil)
		}
		chains[i] = append(chains[i], strconv.Itoa(chain))
	}
	for i, err := range distinct {
		switch who := chains[i]; len(who) {
		case len(failures):
		case 1:
			distinct[i] = fmt.Errorf("chain %s: %w", who[0], err)
		default:
			distinct[i] = fmt.Errorf("chains %s: %w", strings.Join(who, ", "), err)
		}
	}
	return errors.Join(distinct...)
}

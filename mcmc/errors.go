package mcmc

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/panics"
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
	ErrMismatch = errors.New("this is not the stored run")

	errInterrupted = errors.New("interrupted")
	errExited      = errors.New("a function ended its goroutine")
)

// A PanicError holds a panic in a user's function or callback, in the fields Value
// and Stack. It unwraps to the value if that is an error. Packages optimize, predict
// and calibrate return it too.
type PanicError = panics.Error

// prefixed marks an error as this package's.
func prefixed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("mcmc: %w", err)
}

func stopped(ctx context.Context, draws int) error {
	err := ctx.Err()
	if cause := context.Cause(ctx); !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", err, cause)
	}
	return fmt.Errorf("stopped after %d draws: %w", draws, err)
}

// fraction matches a number that cannot be a row, an index or part of a name.
var fraction = regexp.MustCompile(`-?\b\d+(\.\d+(e[-+]\d+)?|e[-+]\d+)\b`)

// gist is a message without the values that differ from one random point to the next.
func gist(err error) string { return fraction.ReplaceAllString(err.Error(), "#") }

// joinFailures makes one error of the chains', giving the first of each gist.
func joinFailures(failures []error) error {
	var distinct []error
	chains := map[string][]string{}
	for chain, err := range failures {
		if err == nil {
			continue
		}
		if chains[gist(err)] == nil {
			distinct = append(distinct, err)
		}
		chains[gist(err)] = append(chains[gist(err)], strconv.Itoa(chain))
	}
	for i, err := range distinct {
		switch who := chains[gist(err)]; len(who) {
		case len(failures):
		case 1:
			distinct[i] = fmt.Errorf("chain %s: %w", who[0], err)
		default:
			distinct[i] = fmt.Errorf("chains %s: %w", strings.Join(who, ", "), err)
		}
	}
	return errors.Join(distinct...)
}

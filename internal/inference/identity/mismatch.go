package identity

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
)

// ErrMismatch marks a stored run that this model, data and options cannot continue.
var ErrMismatch = errors.New("this is not the stored run")

// A MismatchError says how a run differs from a stored one. It matches [ErrMismatch].
type MismatchError struct{ Differences []string }

func (e *MismatchError) Error() string {
	return ErrMismatch.Error() + ": " + strings.Join(e.Differences, "; ")
}

func (e *MismatchError) Unwrap() error { return ErrMismatch }

// Continues returns nil if this run can go on from an earlier one. Otherwise its error
// matches [ErrMismatch] and says what differs.
func (id Identity) Continues(then Identity) (err error) {
	if then.Version == 0 && id.definition != nil {
		id, err = id.asInFirstRelease()
	} else if then.Version != id.Version {
		err = &MismatchError{[]string{"another version of Kurumi described its model"}}
	}
	if err != nil {
		return err
	}
	then.Options.Fixed.Thin = max(1, then.Options.Fixed.Thin) // Not every stored run gives it.
	found := append(modelDifferences(then.Model, id.Model), optionDifferences(then.Options.Fixed, id.Options.Fixed)...)
	if len(found) == 0 {
		found = id.probeDifferences(then.Probe)
	}
	const shown = 6
	if len(found) > shown {
		found = append(found[:shown], fmt.Sprintf("and %d more", len(found)-shown))
	}
	if len(found) > 0 {
		return &MismatchError{found}
	}
	return nil
}

func modelDifferences(then, now []target.Digest) (found []string) {
	sums := map[string]string{}
	for _, d := range then {
		sums[d.Part] = d.Sum
	}
	for _, d := range now {
		if sum, known := sums[d.Part]; !known {
			found = append(found, "the "+d.Part+" is new")
		} else if sum != d.Sum {
			found = append(found, "the "+d.Part+" has changed")
		}
		delete(sums, d.Part)
	}
	for _, d := range then {
		if _, left := sums[d.Part]; left {
			found = append(found, "the "+d.Part+" is gone")
		}
	}
	if len(found) == 0 && !slices.Equal(then, now) {
		return []string{"the model's parts are declared in another order"}
	}
	return found
}

func optionDifferences(then, now any) (found []string) {
	for field, value := range reflect.ValueOf(then).Fields() {
		// As text, an empty map equals a nil one.
		before, after := fmt.Sprint(value), fmt.Sprint(reflect.ValueOf(now).FieldByName(field.Name))
		if before != after {
			found = append(found, fmt.Sprintf("%s is %.60s, but was %.60s", field.Name, after, before))
		}
	}
	return found
}

// probeDifferences allows for the rounding of other kernels.
func (id Identity) probeDifferences(then []string) (found []string) {
	now := id.Probe
	for i := range min(len(then), len(now)) {
		before, _ := strconv.ParseFloat(then[i], 64) // What is no number differs from any.
		after, _ := strconv.ParseFloat(now[i], 64)
		if then[i] == now[i] || math.Abs(after-before) < 1e-9*(1+math.Abs(before)) {
			continue
		}
		what := "the log density"
		if i > len(id.variables) {
			what = "a variable"
		} else if i > 0 {
			what = strconv.Quote(id.variables[i-1].Name)
		}
		found = append(found, fmt.Sprintf("a formula or a Go function has changed: at a test point %s is %s, but was %s", what, now[i], then[i]))
	}
	return found
}

// Package failure gives a type to the parts of an error that are meant for Go programs alone:
// the name of its package, advice about an option, and a panic in a user's function. The
// command and a batch's files word those in their own way.
package failure

import (
	"fmt"
	"strings"
)

type ofPackage struct {
	name  string
	cause error
}

func (e *ofPackage) Error() string { return e.name + ": " + e.cause.Error() }
func (e *ofPackage) Unwrap() error { return e.cause }

// In marks an error as a package's. Nil stays nil.
func In(name string, err error) error {
	if err == nil {
		return nil
	}
	return &ofPackage{name, err}
}

// Errorf is [fmt.Errorf] for an error of the named package.
func Errorf(name, format string, args ...any) error { return In(name, fmt.Errorf(format, args...)) }

// Advice tells a Go program which option to change. An error wraps it with %w.
type Advice string

func (a Advice) Error() string { return string(a) }

// The advice that the command has a flag for.
const (
	RaiseMaxDraws Advice = "raise MaxDraws"
	MixKernels    Advice = "set Store.MixKernels"
)

// Message returns an error's text without the names of packages, and with other words
// for the advice that has any.
func Message(err error, words map[Advice]string) string {
	var parts []error
	switch e := err.(type) { //nolint:errorlint // Each error in the tree is visited in turn.
	case *ofPackage:
		return Message(e.cause, words)
	case Advice:
		if text, ok := words[e]; ok {
			return text
		}
	case interface{ Unwrap() error }:
		parts = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		parts = e.Unwrap()
	}
	text := err.Error()
	for _, part := range parts {
		if part != nil {
			text = strings.Replace(text, part.Error(), Message(part, words), 1)
		}
	}
	return text
}

package failure

import (
	"fmt"
	"runtime/debug"
)

// A Panic holds a panic, and the stack on which it happened.
type Panic struct {
	Value any
	Stack []byte
}

// Raised is the value of a panic by which a model's own code reports an error. Its message is the whole story.
type Raised struct{ Err error }

func (r Raised) Error() string { return r.Err.Error() }
func (r Raised) Unwrap() error { return r.Err }

func (e *Panic) Error() string {
	if raised, ok := e.Value.(Raised); ok {
		return raised.Error()
	}
	return fmt.Sprintf("panic: %v", e.Value)
}

// Unwrap returns the panic's value if that is an error.
func (e *Panic) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// Catch turns a panic into a [*Panic]. Defer it directly.
func Catch(err *error) {
	if value := recover(); value != nil {
		*err = &Panic{Value: value, Stack: debug.Stack()}
	}
}

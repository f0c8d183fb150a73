package value

import "fmt"

// Stop ends the run of a block. It is thrown as a panic, and the interpreter catches it and adds the line.
type Stop struct {
	Message string
	// Rejects says that only this point is at fault, as after a reject statement or an
	// argument outside its domain. Otherwise the program is.
	Rejects bool
}

func (s *Stop) Error() string { return s.Message }

// Reject stops a block because of the numbers that it met.
func Reject(format string, args ...any) {
	panic(&Stop{Message: fmt.Sprintf(format, args...), Rejects: true})
}

// Fail stops a block because of a mistake in the program, such as sizes that do not match.
func Fail(format string, args ...any) {
	panic(&Stop{Message: fmt.Sprintf(format, args...)})
}

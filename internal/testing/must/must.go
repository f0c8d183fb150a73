// Package must shortens tests, where an error that is not expected may as well panic.
package must

// Get returns v, or panics with err.
func Get[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Package checked turns on the compiler's invariant checks. Tests import it for
// that effect.
package checked

import "github.com/kurumi-mcmc/kurumi/internal/compiler/graph"

func init() { graph.Checking = true }

package latent

// An effort counts the work of an analysis, in nominal nanoseconds, so that one
// that cannot pay is given up early and on every machine alike.
type effort struct{ left float64 }

// The work of a vector kernel on an element, of a plain loop on one, and of one that looks in a map.
const (
	kernelWork  = 0.3
	elementWork = 2
	entryWork   = 40
)

// The work, in an evaluation, of a product of atoms, of starting a kernel, of moving a coordinate there and back, and of a layer's calls.
const (
	productWork = 2
	runWork     = 6
	moveWork    = 2
	callWork    = 100
)

// mostTerms bounds the terms of a form. Its square has an entry for each pair of them.
const mostTerms = 2048

// spend reports whether the work can still be afforded.
func (e *effort) spend(times int, work float64) bool {
	e.left -= float64(times) * work
	return !e.exhausted()
}

func (e *effort) exhausted() bool { return e.left < 0 }

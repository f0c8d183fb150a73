package transition

import "fmt"

// A Sampler is a way to move from one draw to the next.
type Sampler int

// Package mcmc describes each. Stored runs record their numbers.
const (
	AutoSampler Sampler = iota
	NUTS
	HMC
	TextbookNUTS
)

// String returns the sampler's name.
func (s Sampler) String() string {
	if s < AutoSampler || s > TextbookNUTS {
		return fmt.Sprintf("Sampler(%d)", int(s))
	}
	return [...]string{"automatic", "NUTS", "HMC", "textbook NUTS"}[s]
}

package verdict

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// modes gathers the elements in which the chains have settled apart.
type modes struct {
	elements  phrase.Suspects
	worst     float64
	low, high []int // the chains, for the worst element
}

func (m *modes) add(name string, rHat float64, low, high []int) {
	if low == nil {
		return
	}
	if m.elements.AddWithDetail(name, rHat, ""); rHat > m.worst {
		m.worst, m.low, m.high = rHat, low, high
	}
}

func (m *modes) String() string {
	return fmt.Sprintf("the posterior seems to have separate modes in %s, with %s in one and %s in another, "+
		"so the draws cannot weigh them; order or constrain the parameters, or fit each mode on its own",
		m.elements.List(), phrase.DescribeChains(m.low), phrase.DescribeChains(m.high))
}

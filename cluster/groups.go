package cluster

import "time"

// groups deals out the fits that are left, in runs that are long enough to outweigh an
// activity's overhead. Their sizes come from the pace of earlier ones, and never change the draws.
type groups struct {
	Left []span
	// Fits and Seconds are sums over the groups that have ended, of which the latest weigh most.
	Fits, Seconds float64
	Ended         int
}

type span struct{ First, End int }

const (
	// Until a pace is known, a few groups each get a short time to find it.
	pilots    = 8
	pilotTime = 250 * time.Millisecond
	// A group aims at a thousandth of the work that is left, within these bounds.
	shortestGroup, longestGroup = time.Second, time.Minute
)

// room is how many groups may be out. It grows as the pace gets surer.
func (g *groups) room() int { return pilots * (1 + g.Ended) }

func (g *groups) next() (s span, limit time.Duration) {
	left := 0
	for _, s := range g.Left {
		left += s.End - s.First
	}
	size, limit := left/pilots, pilotTime
	if g.Fits > 0 {
		pace := max(g.Seconds/g.Fits, 1e-6)
		aim := min(max(float64(left)*pace/1000, shortestGroup.Seconds()), longestGroup.Seconds())
		size, limit = int(aim/pace), time.Duration(2*aim*float64(time.Second))
	}
	last := &g.Left[len(g.Left)-1]
	s = span{last.First, min(last.End, last.First+max(1, size))}
	if last.First = s.End; last.First == last.End {
		g.Left = g.Left[:len(g.Left)-1]
	}
	return s, limit
}

// end takes back the fits that a group had no time for.
func (g *groups) end(s span, pass timedPass) {
	const memory = 0.5
	g.Fits, g.Seconds = memory*g.Fits+float64(pass.Next-s.First), memory*g.Seconds+pass.Took.Seconds()
	g.Ended++
	g.add(span{pass.Next, s.End})
}

func (g *groups) add(s span) {
	if s.First < s.End {
		g.Left = append(g.Left, s)
	}
}

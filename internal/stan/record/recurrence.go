package record

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

const (
	// minSteps is the fewest repeats of some levels that are made a scan.
	minSteps = 24
	// maxPeriod and maxCandidates bound the search for levels that repeat.
	maxPeriod     = 1024
	maxCandidates = 32
)

// bundle is the lanes of one group on one level.
type bundle struct {
	*node
	indexes []int32
}

// slot is where a lane lies in a schedule. Levels count from 1.
type slot struct{ level, index int32 }

// schedule has some lanes of a cyclic component, each on the first level after all that it reads.
// So independent series lie side by side, and a loop over time repeats its levels.
type schedule struct {
	*Builder
	component *component
	slots     map[int][]slot // by group
	levels    [][]bundle
}

// recur builds lanes of a cyclic component.
func (b *Builder) recur(wanted []lane) {
	// A scan keeps only its states. What else is wanted then follows from those, for all steps at once.
	for ; len(wanted) > 0; wanted = b.unbuilt(wanted) {
		s := &schedule{Builder: b, component: b.nodes[wanted[0].group].component, slots: map[int][]slot{}}
		s.arrange(s.climb(wanted))
		s.demandOutside()
		s.run()
	}
}

// slotOf returns that of a cell's lane, or nil if it is a number or outside the component.
func (s *schedule) slotOf(c cell) *slot {
	if value.IsKnown(c) {
		return nil
	}
	n, index, _ := s.locate(c)
	if n.component != s.component {
		return nil
	}
	slots := s.slots[n.id]
	if slots == nil {
		slots = make([]slot, n.lanes)
		s.slots[n.id] = slots
	}
	return &slots[index]
}

// climb gives a level to each unbuilt lane that the wanted ones need, and returns those lanes.
func (s *schedule) climb(wanted []lane) []lane {
	var all []lane
	stack := slices.Clone(wanted)
	for len(stack) > 0 {
		top := stack[len(stack)-1]
		n, waiting := &s.nodes[top.group], len(stack)
		own := s.slotOf(reference(n.id, int(top.index)*n.size))
		if own.level > 0 {
			stack = stack[:waiting-1]
			continue
		}
		level := int32(0)
		for k := range n.columns {
			for _, c := range n.columns[k].lane(int(top.index)) {
				read := s.slotOf(c)
				if read == nil {
					continue
				}
				level = max(level, read.level)
				if source, index, _ := s.locate(c); read.level == 0 && !source.isBuilt(index) {
					stack = append(stack, lane{int32(source.id), int32(index)})
				}
			}
		}
		if len(stack) == waiting {
			own.level = level + 1
			all = append(all, top)
		}
	}
	return all
}

// arrange sorts lanes into levels and bundles. Level 0 is empty.
func (s *schedule) arrange(lanes []lane) {
	type placed struct {
		lane
		level int32
	}
	sorted := make([]placed, len(lanes))
	for i, l := range lanes {
		sorted[i] = placed{l, s.slots[int(l.group)][l.index].level}
	}
	slices.SortFunc(sorted, func(a, b placed) int {
		return cmp.Or(int(a.level-b.level), int(a.group-b.group), int(a.index-b.index))
	})
	s.levels = make([][]bundle, sorted[len(sorted)-1].level+1)
	indexes := make([]int32, len(sorted))
	from := 0
	for i, l := range sorted {
		indexes[i] = l.index
		s.slots[int(l.group)][l.index].index = int32(i - from)
		if i+1 == len(sorted) || sorted[i+1].level != l.level || sorted[i+1].group != l.group {
			s.levels[l.level] = append(s.levels[l.level], bundle{&s.nodes[l.group], indexes[from : i+1]})
			from = i + 1
		}
	}
}

// demandOutside builds all that the levels read from other components, so that it is vector code.
func (s *schedule) demandOutside() {
	var cells []cell
	for _, level := range s.levels {
		for _, u := range level {
			for _, column := range u.columns {
				for _, index := range u.indexes {
					for _, c := range column.lane(int(index)) {
						if !value.IsKnown(c) && s.slotOf(c) == nil {
							cells = append(cells, c)
						}
					}
					if column.shared() {
						break
					}
				}
			}
		}
	}
	s.demand(cells)
}

func (s *schedule) run() {
	forms := s.forms()
	for level := 1; level < len(s.levels); {
		if period, steps := repetition(forms[level:]); steps >= minSteps {
			for start := s.afterNarrowest(level, period); level < start; level++ {
				s.buildLevel(level)
			}
			_, steps = repetitionOf(forms[level:], period)
			s.scan(window{level, period, steps})
			level += period * steps
			continue
		}
		s.buildLevel(level)
		level++
	}
}

func (s *schedule) buildLevel(level int) {
	for _, u := range s.levels[level] {
		// A lane that follows a scan may have been built already, for an earlier one on its level.
		if indexes := slices.DeleteFunc(slices.Clone(u.indexes), func(i int32) bool { return u.isBuilt(int(i)) }); len(indexes) > 0 {
			s.build(u.node, indexes)
		}
	}
}

// afterNarrowest returns the level of a period that follows the one with the fewest results, so that a scan carries
// little. Of such levels it prefers a sum, in which the step may be linear.
func (s *schedule) afterNarrowest(start, period int) int {
	best, least := start, math.MaxInt
	for offset := range period {
		width := 0
		for _, u := range s.levels[start+(offset+period-1)%period] {
			width += 2 * len(u.indexes) * u.size
			if !u.isLinear() {
				width++
			}
		}
		if width < least {
			best, least = start+offset, width
		}
	}
	return best
}

// forms numbers the levels, so that two are equal if they do the same to the levels before them.
func (s *schedule) forms() []int32 {
	forms := make([]int32, len(s.levels))
	if len(s.levels) <= minSteps {
		return forms
	}
	numbers := map[string]int32{}
	var key []byte
	for level, bundles := range s.levels {
		key = key[:0]
		for _, u := range bundles {
			key = s.appendForm(key, level, u)
		}
		number, found := numbers[string(key)]
		if !found {
			number = int32(len(numbers))
			numbers[string(key)] = number
		}
		forms[level] = number
	}
	return forms
}

func (s *schedule) appendForm(key []byte, level int, u bundle) []byte {
	put := func(numbers ...int) {
		for _, n := range numbers {
			key = binary.AppendUvarint(key, uint64(n))
		}
	}
	put(u.id, len(u.indexes))
	for k, column := range u.columns {
		for _, index := range u.indexes {
			for _, c := range column.lane(int(index)) {
				switch read := s.slotOf(c); {
				case u.op.Knows(k):
					key = binary.AppendUvarint(key, math.Float64bits(c))
				case read == nil || read.level == 0:
					put(0)
				default:
					source, _, within := s.locate(c)
					put(level-int(read.level), source.id, int(read.index), within)
				}
			}
		}
	}
	return key
}

// repetition returns the period whose repeats cover most of the start of a list.
func repetition(forms []int32) (period, steps int) {
	tried := 0
	for p := 1; p <= min(maxPeriod, len(forms)/minSteps) && tried < maxCandidates; p++ {
		if forms[p] != forms[0] {
			continue
		}
		tried++
		end, repeats := repetitionOf(forms, p)
		if repeats >= minSteps && repeats*p >= period*steps+p {
			period, steps = p, repeats
		}
		if end == len(forms) {
			break
		}
	}
	return period, steps
}

// repetitionOf returns how far the start of a list has some period, and how many whole periods that is.
func repetitionOf(forms []int32, period int) (end, repeats int) {
	for end = period; end < len(forms) && forms[end] == forms[end-period]; {
		end++
	}
	return end, end / period
}

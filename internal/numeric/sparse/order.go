package sparse

// An elimination is an order of the indexes, with the pattern of the factor that it gives.
type elimination struct {
	order   []int32
	pattern [][]int32 // by index: the rows below the diagonal of its column
}

const none = -1

// A quotient is the graph of what is left to eliminate. An eliminated index stands for the clique of
// its pattern, and is absorbed by any later clique that covers it.
//
// A degree is kept as a lower bound, and found exactly only when that is the least of all. So a long
// row, such as a border's, is read a few times in all, and not once for each neighbour.
type quotient struct {
	elimination
	adjacent [][]int32
	absorber []int32 // none until an index is eliminated; then itself, or a clique that absorbed it
	queue    degreeQueue
	held     []int32 // indexes that are out of the queue until the round ends
	bound    []int32 // the degree of each, and none for the others
	seen     []int   // the visit that last met an index
	visit    int
	reach    []int32
	store    []int32 // room for patterns
}

// minimumDegree eliminates an index of least degree at each step, but those marked last after all
// others. It reports false as soon as the cost must exceed budget.
func minimumDegree(n int, rows, cols []int32, last []bool, budget float64) (elimination, bool) {
	q := quotient{
		elimination: elimination{make([]int32, 0, n), make([][]int32, n)},
		adjacent:    adjacency(n, rows, cols),
		absorber:    nones(n),
		queue:       newDegreeQueue(n),
		bound:       nones(n),
		seen:        make([]int, n),
		reach:       make([]int32, 0, n),
	}
	for _, late := range []bool{false, true} {
		for i := range int32(n) {
			if marked(last, i) == late {
				q.queue.push(i, len(q.neighbours(i)))
			}
		}
		for q.queue.length > 0 {
			budget = q.round(budget)
			if budget < 0 {
				return elimination{}, false
			}
		}
	}
	return q.elimination, true
}

// slack is how far above the least a degree may be within a round. With 1 the inside of a chain goes
// with its ends, which is cyclic reduction: the tree is shallow, and its levels make batches.
const slack = 1

// round eliminates indexes of nearly the least degree, of which none is a neighbour of another, and
// returns what is left of the budget.
func (q *quotient) round(budget float64) float64 {
	most := len(q.adjacent)
	for i, bound := q.queue.pop(most); i != none; i, bound = q.queue.pop(most) {
		reach := q.neighbours(i)
		if len(reach) > bound {
			q.queue.push(i, len(reach))
			continue
		}
		if leastCliqueCost(len(reach)) > budget {
			return -1
		}
		budget -= leastColumnCost(len(reach))
		most = min(most, len(reach)+slack)
		q.eliminate(i, reach)
	}
	for _, i := range q.held {
		q.queue.push(i, int(q.bound[i]))
		q.bound[i] = none
	}
	q.held = q.held[:0]
	return budget
}

func marked(last []bool, i int32) bool { return last != nil && last[i] }

func nones(n int) []int32 {
	list := make([]int32, n)
	for i := range list {
		list[i] = none
	}
	return list
}

// adjacency lists each index's neighbours, perhaps repeatedly.
func adjacency(n int, rows, cols []int32) [][]int32 {
	counts := make([]int, n)
	for k, i := range rows {
		counts[i]++
		counts[cols[k]]++
	}
	adjacent, store := make([][]int32, n), make([]int32, 2*len(rows))
	for i, count := range counts {
		adjacent[i], store = store[:0:count], store[count:]
	}
	for k, i := range rows {
		j := cols[k]
		adjacent[i] = append(adjacent[i], j)
		adjacent[j] = append(adjacent[j], i)
	}
	return adjacent
}

// clique returns the unabsorbed clique that holds what an eliminated index joined.
func (q *quotient) clique(i int32) int32 {
	for q.absorber[i] != i {
		q.absorber[i] = q.absorber[q.absorber[i]]
		i = q.absorber[i]
	}
	return i
}

// neighbours returns the indexes that i reaches, until the next call. It prunes i's list to distinct
// cliques and the indexes that none of them holds.
func (q *quotient) neighbours(i int32) []int32 {
	q.visit += 2
	inLargest, inOther := q.visit, q.visit+1
	list, largest := q.adjacent[i], int32(none)
	for k, j := range list {
		if q.absorber[j] == none {
			continue
		}
		list[k] = q.clique(j)
		if largest == none || len(q.pattern[list[k]]) > len(q.pattern[largest]) {
			largest = list[k]
		}
	}
	reach := q.reach[:0]
	meet := func(j int32, visit int) {
		if q.seen[j] < inLargest {
			q.seen[j] = visit
			reach = append(reach, j)
		}
	}
	q.seen[i] = inLargest
	if largest != none {
		for _, j := range q.pattern[largest] {
			meet(j, inLargest)
		}
	}
	for _, c := range list {
		if c == largest || q.absorber[c] != c || q.seen[c] == inOther {
			continue
		}
		q.seen[c] = inOther
		covered := true
		for _, j := range q.pattern[c] {
			covered = covered && q.seen[j] == inLargest
			meet(j, inOther)
		}
		if covered {
			q.absorber[c] = largest
		}
	}
	kept := list[:0]
	for _, j := range list {
		switch {
		case q.absorber[j] == j && q.seen[j] != inLargest:
			q.seen[j] = inLargest
			kept = append(kept, j)
		case q.absorber[j] == none && q.seen[j] < inLargest:
			meet(j, inOther)
			kept = append(kept, j)
		}
	}
	q.adjacent[i] = kept
	return reach
}

// eliminate makes a clique of the neighbours of i, which have just been found.
func (q *quotient) eliminate(i int32, reach []int32) {
	for _, c := range q.adjacent[i] {
		if q.absorber[c] != none {
			q.absorber[c] = i
		}
	}
	q.absorber[i] = i
	q.order = append(q.order, i)
	if len(reach) > len(q.store) {
		q.store = make([]int32, 2*len(q.adjacent))
	}
	q.pattern[i], q.store = q.store[:len(reach)], q.store[len(reach):]
	copy(q.pattern[i], reach)
	for _, j := range reach {
		if bound := q.queue.remove(j); bound != none {
			q.held = append(q.held, j)
			q.bound[j] = int32(bound)
		}
		if q.bound[j] != none {
			q.bound[j] = max(q.bound[j], int32(len(reach))) - 1
		}
	}
}

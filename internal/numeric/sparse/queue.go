package sparse

// A degreeQueue gives out indexes by least degree, and among equals the one that has waited longest.
// Each degree has a ring of indexes, in which node n+degree is the head.
type degreeQueue struct {
	next, previous []int32
	degree         []int32 // none for an index that is not in the queue
	least, length  int
}

func newDegreeQueue(n int) degreeQueue {
	q := degreeQueue{next: make([]int32, 2*n), previous: make([]int32, 2*n), degree: nones(n)}
	for head := int32(n); head < int32(2*n); head++ {
		q.next[head], q.previous[head] = head, head
	}
	return q
}

func (q *degreeQueue) push(i int32, degree int) {
	head := int32(len(q.degree) + degree)
	tail := q.previous[head]
	q.next[i], q.previous[i] = head, tail
	q.next[tail], q.previous[head] = i, i
	q.degree[i] = int32(degree)
	q.least = min(q.least, degree)
	q.length++
}

// remove returns the degree that i had, or none if it was not in the queue.
func (q *degreeQueue) remove(i int32) int {
	degree := q.degree[i]
	if degree != none {
		q.next[q.previous[i]], q.previous[q.next[i]] = q.next[i], q.previous[i]
		q.degree[i] = none
		q.length--
	}
	return int(degree)
}

// pop removes the first index, or returns none if its degree is above most.
func (q *degreeQueue) pop(most int) (i int32, degree int) {
	for n := len(q.degree); q.length > 0 && q.least <= most; q.least++ {
		if i = q.next[n+q.least]; int(i) < n {
			return i, q.remove(i)
		}
	}
	return none, 0
}

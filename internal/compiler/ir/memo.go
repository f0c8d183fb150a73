package ir

const pageSize = 32

// A Memo holds a value for each node, as a map does. It keeps those of nodes that were
// made together on one page, so a walk of a large graph seldom misses the cache.
// The zero Memo is empty and ready to use.
type Memo[T any] struct {
	pages  map[uint64]*[pageSize]T
	last   *[pageSize]T
	lastAt uint64
}

// Get returns the value for a node that [New] made, or the zero value if it has none.
func (m *Memo[T]) Get(n *Node) (value T) {
	if page := m.page(n); page != nil {
		return page[n.serial%pageSize]
	}
	return value
}

// Set stores the value for a node that [New] made.
func (m *Memo[T]) Set(n *Node, value T) {
	if m.pages == nil {
		m.pages = map[uint64]*[pageSize]T{}
	}
	if m.page(n) == nil {
		m.last = new([pageSize]T)
		m.pages[m.lastAt] = m.last
	}
	m.last[n.serial%pageSize] = value
}

func (m *Memo[T]) page(n *Node) *[pageSize]T {
	if at := n.serial / pageSize; at != m.lastAt {
		m.last, m.lastAt = m.pages[at], at
	}
	return m.last
}

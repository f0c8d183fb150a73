package diagnostics

import (
	"hash/crc32"
	"sync"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// twins finds the columns whose draws are those of another, so that each is described once. A program
// often derives one value for each of thousands of subjects, with few distinct among them. Draws are
// compared by 64 bits of checksum. It is safe for concurrent use.
type twins struct {
	mu sync.Mutex
	// seen has the first column with each checksum, and original that of each later one.
	seen     map[[2]uint32]int
	original map[int]int
}

func newTwins() *twins {
	return &twins{seen: map[[2]uint32]int{}, original: map[int]int{}}
}

// repeats reports whether another column has come with these draws.
func (t *twins) repeats(column int, draws []float64) bool {
	bytes := vec.Bytes(draws)
	sum := [2]uint32{crc32.ChecksumIEEE(bytes), crc32.Checksum(bytes, crc32.MakeTable(crc32.Castagnoli))}
	t.mu.Lock()
	defer t.mu.Unlock()
	first, found := t.seen[sum]
	if found {
		t.original[column] = first
	} else {
		t.seen[sum] = column
	}
	return found
}

package trace

import (
	"fmt"
	"slices"
)

// Layout says what a Recorder will be given.
type Layout struct {
	Variables []Variable
	Priors    []Prior
	Chains    int
	// Draws is the number wanted from each chain. A trace with a shorter chain
	// is incomplete. Memory is taken as draws arrive, so it may be huge.
	Draws int
	// HasStats is false for draws that no Markov chain sampler made, such as
	// those from a Laplace approximation or from the prior.
	HasStats bool
}

const (
	maxChains = 1 << 20
	// blockValues is the most values in a block of more than one draw (1 MiB).
	blockValues = 1 << 17
	// minBlockDraws keeps blocks useful when more draws come than were wanted.
	minBlockDraws = 16
	// statsValues is the size of a Stats, counted in float64 values.
	statsValues = 8
	// cacheLine covers the pair of 64-byte lines that processors fetch together.
	cacheLine = 128
)

// Recorder collects draws from chains that run side by side.
type Recorder struct {
	schema *schema
	chains []ChainRecorder
	wanted int
	warmup *Recorder
}

// schema is the part of a trace that is fixed before the first draw.
type schema struct {
	variables []Variable
	priors    []Prior
	width     int // values in a draw
	mostDraws int // in a block
	hasStats  bool
}

// Width checks the layout, and returns the number of values in a draw.
func (l Layout) Width() (int, error) {
	if l.Chains < 1 || l.Chains > maxChains {
		return 0, fmt.Errorf("trace: %d chains; want 1 to %d", l.Chains, maxChains)
	}
	if l.Draws < 0 {
		return 0, fmt.Errorf("trace: %d draws; want 0 or more", l.Draws)
	}
	return rowWidth(l.Variables)
}

// DrawBytes returns the memory that one recorded draw takes, if its columns all differ.
func (l Layout) DrawBytes() int64 {
	values := int64(len(l.Priors))
	for _, v := range l.Variables {
		values += int64(v.Size())
	}
	if l.HasStats {
		values += statsValues
	}
	return 8 * values
}

// NewRecorder returns an empty recorder. It keeps its own copy of the layout.
func NewRecorder(layout Layout) (*Recorder, error) {
	width, err := layout.Width()
	if err != nil {
		return nil, err
	}
	s := &schema{
		variables: cloneVariables(layout.Variables),
		priors:    clonePriors(layout.Priors),
		width:     width,
		mostDraws: max(layout.Draws, minBlockDraws),
		hasStats:  layout.HasStats,
	}
	return newRecorder(s, layout.Chains, layout.Draws), nil
}

func newRecorder(s *schema, chains, wanted int) *Recorder {
	r := &Recorder{schema: s, chains: make([]ChainRecorder, chains), wanted: wanted}
	for c := range r.chains {
		r.chains[c].schema = s
	}
	return r
}

// Chain returns the recorder of chain c, or nil if there is no such chain.
func (r *Recorder) Chain(c int) *ChainRecorder {
	if c < 0 || c >= len(r.chains) {
		return nil
	}
	return &r.chains[c]
}

// Warmup returns a recorder of the same layout, whose draws are those of [Trace.Warmup].
// Its first call must come before any chain records.
func (r *Recorder) Warmup() *Recorder {
	if r.warmup == nil {
		r.warmup = newRecorder(r.schema, len(r.chains), 0)
	}
	return r.warmup
}

// Want changes the number of draws wanted from each chain.
func (r *Recorder) Want(draws int) { r.wanted = draws }

// Trace returns the draws recorded so far, without copying them. No chain may
// be recording during the call; recording may go on afterwards, and does not
// change the trace.
func (r *Recorder) Trace() *Trace {
	t := &Trace{chains: make([]chain, len(r.chains))}
	if r.schema != nil {
		t.schema = *r.schema
	}
	for c := range r.chains {
		rec := &r.chains[c]
		t.chains[c] = chain{blocks: slices.Clip(rec.blocks), step: 1, draws: rec.draws, work: rec.work}
		t.incomplete = t.incomplete || rec.draws < r.wanted
	}
	if r.warmup != nil {
		t.warmup = r.warmup.Trace()
	}
	return t
}

// ChainRecorder records one chain. Different chains may be recorded at the same
// time, each by one goroutine.
type ChainRecorder struct {
	schema  *schema
	blocks  []block
	packing *packing
	free    int // draws that the last block still has room for
	draws   int
	work    Work
	_       [cacheLine]byte // keeps neighbouring chains off each other's lines
}

// Append copies one draw: the values of all variables in order, a log density
// for each prior, and the sampler's statistics, which are ignored unless the
// layout has them. Columns of a wide draw that are always equal are kept once.
// It fails only when a slice has the wrong length.
func (r *ChainRecorder) Append(values, logPriors []float64, stats Stats) error {
	if r == nil || r.schema == nil {
		return errNoRecorder
	}
	s := r.schema
	if len(values) != s.width || len(logPriors) != len(s.priors) {
		return fmt.Errorf("trace: draw %d has %d values and %d log priors; want %d and %d",
			r.draws, len(values), len(logPriors), s.width, len(s.priors))
	}
	if r.draws == 0 {
		r.packing = newPacking(s.width)
	}
	r.packing = r.packing.refined(values)
	if r.free == 0 || r.packing != r.last().packing {
		r.addBlock()
	}
	last := r.last()
	at := r.draws - last.first
	last.packing.pack(last.values(at), values)
	copy(last.logPriors(at), logPriors)
	if s.hasStats {
		last.stats[at] = stats
	}
	r.free--
	r.draws++
	return nil
}

func (r *ChainRecorder) last() *block { return &r.blocks[len(r.blocks)-1] }

// addBlock goes on in the memory that the last block has left, if a draw fits there.
func (r *ChainRecorder) addBlock() {
	s := r.schema
	b := block{first: r.draws, packing: r.packing, slots: r.packing.rowLength(s.width)}
	b.stride = b.slots + len(s.priors)
	if r.free > 0 {
		last := r.last()
		used := r.draws - last.first
		b.rows, b.stats = last.rows[used*last.stride:], last.stats[min(used, len(last.stats)):]
		r.free = min(r.free, len(b.rows)/b.stride)
	}
	if r.free == 0 {
		r.free = max(1, min(s.mostDraws, blockValues/(b.stride+statsValues)))
		b.rows = make([]float64, r.free*b.stride)
		if s.hasStats {
			b.stats = make([]Stats, r.free)
		}
	}
	r.blocks = append(r.blocks, b)
}

// SetWork records what the chain has cost so far.
func (r *ChainRecorder) SetWork(w Work) {
	if r != nil {
		r.work = w
	}
}

// Reset forgets the chain's draws. Traces already taken keep them.
func (r *ChainRecorder) Reset() {
	if r != nil {
		r.blocks, r.free, r.draws = nil, 0, 0
	}
}

package stancsv

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// ReadFiles reads the output of Stan's sampler, with one file for each chain.
//
// Saved warm-up is left out. Indices count from 0, as everywhere in a trace, so
// Stan's beta.1 is "beta[0]". A file that stops early gives the draws that are
// whole, and an incomplete trace. Stan records no log likelihood, so that
// statistic is NaN.
func ReadFiles(paths ...string) (*trace.Trace, error) {
	return read(paths, func(c int) (io.ReadCloser, error) { return os.Open(paths[c]) })
}

// Read is like [ReadFiles] for one reader a chain.
func Read(chains ...io.Reader) (*trace.Trace, error) {
	names := make([]string, len(chains))
	for c := range names {
		names[c] = fmt.Sprintf("chain %d", c)
	}
	return read(names, func(c int) (io.ReadCloser, error) {
		if chains[c] == nil {
			return nil, fmt.Errorf("the reader of chain %d is nil", c)
		}
		return io.NopCloser(chains[c]), nil
	})
}

// importer gathers files into a trace.
type importer struct {
	names    []string
	table    *table // the first file's
	labels   string // the first file's comment of variables
	recorder *trace.Recorder

	drawBytes, bytes, limit int64
	shortest                int
	incomplete              bool
}

func read(names []string, open func(chain int) (io.ReadCloser, error)) (*trace.Trace, error) {
	if len(names) == 0 {
		return nil, failure.Errorf("stancsv", "no files were given")
	}
	im := &importer{names: names, limit: memory.Limit(), shortest: math.MaxInt}
	for c, name := range names {
		f, err := open(c)
		if err != nil {
			return nil, failure.In("stancsv", err)
		}
		if err := cmp.Or(im.readChain(newLines(f), c), f.Close()); err != nil {
			return nil, failure.Errorf("stancsv", "%s: %w", name, err)
		}
	}
	if im.recorder.Want(im.shortest); im.incomplete {
		im.recorder.Want(im.shortest + 1)
	}
	return im.recorder.Trace(), nil
}

func (im *importer) readChain(l *lines, chain int) error {
	s, err := im.readHeader(l)
	if err != nil {
		return err
	}
	im.incomplete = im.incomplete || !l.ended
	t, recorder := im.table, im.recorder.Chain(chain)
	numbers, values := make([]float64, len(t.columns)), make([]float64, t.width)
	work, draws, skip := trace.Work{WarmupIterations: s.warmup}, 0, s.warmupRows
	for l.next() {
		if l.isComment {
			if l.comment == adaptationEnd && !s.known { // With no settings, only this tells warm-up apart.
				recorder.Reset()
				work, draws, skip = trace.Work{WarmupIterations: draws}, 0, 0
			} else if l.comment == adaptationEnd && skip+draws > 0 {
				return l.errorf("warm-up ends here, but the settings say that it has %d saved rows", s.warmupRows)
			}
			continue
		}
		// Stan ends every line, so this one was cut short, perhaps inside a number.
		if !l.ended {
			im.incomplete = im.incomplete || !s.known
			break
		}
		if err := l.numbers(numbers, t.columns); err != nil {
			return err
		}
		stats := t.split(numbers, values, s.maxDepth)
		if skip > 0 {
			skip, work.WarmupGradients = skip-1, work.WarmupGradients+stats.Steps
			continue
		}
		if draws++; s.known && draws > s.draws {
			return l.errorf("there are more draws than the %d that the settings give", s.draws)
		}
		if im.bytes += im.drawBytes; im.bytes > im.limit {
			return l.errorf("the draws need over %s of memory, which is the limit", memory.Format(float64(im.limit)))
		}
		work.SamplingGradients += stats.Steps
		if err := recorder.Append(values, nil, stats); err != nil {
			return err
		}
	}
	recorder.SetWork(work)
	im.shortest, im.incomplete = min(im.shortest, draws), im.incomplete || draws < s.draws
	return l.err
}

func (im *importer) readHeader(l *lines) (settings, error) {
	above := comments{}
	for {
		if !l.next() {
			return settings{}, cmp.Or(l.err, errors.New("there is no header with the columns' names"))
		} else if !l.isComment {
			break
		}
		above.add(l.comment)
	}
	header := strings.Join(l.cells, ",")
	switch {
	case !utf8.ValidString(header) || strings.Contains(header, "\x00"):
		return settings{}, l.errorf("the text is not UTF-8")
	case strings.ContainsAny(header, ";\t|"):
		return settings{}, l.errorf("the columns must be parted by commas, not by semicolons, tabs or bars")
	case !slices.Contains(l.cells, logDensityColumn):
		return settings{}, l.errorf("a header of Stan's has the column %s, but this is %.60q", logDensityColumn, header)
	case im.table != nil && !slices.Equal(l.cells, im.table.columns):
		return settings{}, l.errorf("the columns differ from those of %s, so these are not chains of one fit", im.names[0])
	case im.labels != "" && cmp.Or(above[variablesKey], im.labels) != im.labels:
		return settings{}, l.errorf("the names or labels differ from those of %s, so these are not chains of one fit", im.names[0])
	case im.table != nil:
		return above.settings(im.table)
	}
	im.labels = above[variablesKey]
	columns := slices.Clone(l.cells)
	if im.labels != "" { // Kurumi writes each field of a tuple as a whole array, which the comment names.
		for j, column := range columns {
			columns[j] = strings.ReplaceAll(column, ":", "_")
		}
	}
	var err error
	if im.table, err = newTable(columns); err != nil {
		return settings{}, l.errorf("%v", err)
	}
	im.table.columns = l.cells
	s, err := above.settings(im.table)
	if err != nil {
		return s, err
	}
	_, hasStats := im.table.sampler[stepSizeColumn]
	layout := trace.Layout{
		Variables: decodeVariables(above[variablesKey], im.table.variables),
		Chains:    len(im.names), Draws: cmp.Or(max(0, s.draws), 1000), HasStats: hasStats,
	}
	im.drawBytes = layout.DrawBytes()
	im.recorder, err = trace.NewRecorder(layout)
	return s, err
}

// split parts a line's numbers into a draw's values and its statistics.
func (t *table) split(numbers, values []float64, maxDepth int) trace.Stats {
	for j, at := range t.places {
		if at >= 0 {
			values[at] = numbers[j]
		}
	}
	get := func(column string, otherwise float64) float64 {
		if j, ok := t.sampler[column]; ok {
			return numbers[j]
		}
		return otherwise
	}
	nan, depth := math.NaN(), int(get(depthColumn, 0))
	return trace.Stats{
		LogDensity: get(logDensityColumn, nan), LogLikelihood: nan, Energy: get(energyColumn, nan),
		AcceptRate: get(acceptColumn, nan), StepSize: get(stepSizeColumn, nan),
		Steps: int(get(stepsColumn, 0)), TreeDepth: depth,
		Divergent: get(divergentColumn, 0) != 0, MaxDepthHit: depth >= maxDepth,
	}
}

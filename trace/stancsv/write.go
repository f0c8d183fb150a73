package stancsv

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// WriteFiles writes prefix_1.csv, prefix_2.csv and so on, one for each chain,
// and returns their paths. It never replaces a file, and after an error it
// leaves none of its own.
func WriteFiles(prefix string, source trace.Source) ([]string, error) {
	e, err := newExport(source)
	if err != nil {
		return nil, err
	}
	var paths []string
	for c := range e.lengths {
		path := fmt.Sprintf("%s_%d.csv", prefix, c+1)
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			paths = append(paths, path)
			err = cmp.Or(e.write(f, c), f.Sync(), f.Close())
		}
		if err != nil {
			for _, made := range paths {
				err = errors.Join(err, os.Remove(made))
			}
			return nil, failure.In("stancsv", err)
		}
	}
	return paths, nil
}

// Write writes one chain. Values are exact, indices count from 1, and names are
// reduced to what Stan allows; [Read] restores them, and their labels.
func Write(w io.Writer, source trace.Source, chain int) error {
	e, err := newExport(source)
	if err != nil {
		return err
	}
	if w == nil || chain < 0 || chain >= len(e.lengths) {
		return failure.Errorf("stancsv", "writing needs a writer, and a chain from 0 to %d", len(e.lengths)-1)
	}
	return e.write(w, chain)
}

// export is what the files of all chains share. Readers want their settings equal.
type export struct {
	source           trace.Source
	lengths          []int
	columns          []string
	places           []int
	warmup, maxDepth int
	stepSizes        []float64
}

func newExport(source trace.Source) (*export, error) {
	if source == nil || len(source.Lengths()) == 0 {
		return nil, failure.Errorf("stancsv", "the trace has no chains")
	}
	e := &export{source: source, lengths: source.Lengths(), maxDepth: defaultMaxDepth}
	e.columns, e.places = columnsOf(source.Variables())
	limit := 0
	for c, work := range source.Work() {
		e.warmup, e.stepSizes = max(e.warmup, work.WarmupIterations), append(e.stepSizes, 1)
		stats, err := source.Stats(c)
		if err != nil && source.HasStats() {
			return nil, err
		}
		for _, s := range stats {
			if e.maxDepth, e.stepSizes[c] = max(e.maxDepth, s.TreeDepth+1), s.StepSize; s.MaxDepthHit {
				limit = max(limit, s.TreeDepth)
			}
		}
	}
	e.maxDepth = cmp.Or(limit, e.maxDepth)
	return e, nil
}

// The comments of CmdStan 2.36 that its readers look for.
const (
	settingsComment = `# stan_version_major = 2
# stan_version_minor = 36
# stan_version_patch = 0
# model = kurumi_model
# method = sample
#   sample
#     num_samples = %d
#     num_warmup = %d
#     save_warmup = false
#     thin = 1
#     algorithm = %s
# id = %d
# %s = %s
`
	hmcSettings = `hmc
#       hmc
#         engine = nuts
#           nuts
#             max_depth = %d
#         metric = unit_e`
	adaptationComment = "# " + adaptationEnd + "\n# Step size = %v\n# No free parameters for unit metric\n"
	timingComment     = `# 
#  Elapsed Time: 0 seconds (Warm-up)
#                0 seconds (Sampling)
#                0 seconds (Total)
# 
`
)

func (e *export) write(to io.Writer, chain int) error {
	w := bufio.NewWriter(to) // It keeps its first error for Flush.
	algorithm, sampler := fixedParam, []string{logDensityColumn, acceptColumn}
	if e.source.HasStats() {
		algorithm = fmt.Sprintf(hmcSettings, e.maxDepth)
		sampler = append(sampler, stepSizeColumn, depthColumn, stepsColumn, divergentColumn, energyColumn)
	}
	fmt.Fprintf(w, settingsComment, e.lengths[chain], e.warmup, algorithm, chain+1, variablesKey, encodeVariables(e.source.Variables()))
	fmt.Fprintln(w, strings.Join(append(sampler, e.columns...), ","))
	if e.source.HasStats() {
		fmt.Fprintf(w, adaptationComment, e.stepSizes[chain])
	}
	var line []byte
	err := e.source.EachDraw(chain, func(d trace.Draw) error {
		s, divergent := d.Stats, 0.0
		if s.Divergent {
			divergent = 1
		}
		stats := [...]float64{s.LogDensity, s.AcceptRate, s.StepSize, float64(s.TreeDepth), float64(s.Steps), divergent, s.Energy}
		line = line[:0]
		for _, v := range stats[:len(sampler)] {
			line = appendCell(line, v)
		}
		for _, at := range e.places {
			line = appendCell(line, d.Values[at])
		}
		line[len(line)-1] = '\n'
		_, err := w.Write(line)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Fprint(w, timingComment)
	return w.Flush()
}

func appendCell(line []byte, v float64) []byte {
	switch {
	case math.IsNaN(v):
		return append(line, "nan,"...)
	case math.IsInf(v, 1):
		return append(line, "inf,"...)
	case math.IsInf(v, -1):
		return append(line, "-inf,"...)
	}
	return append(strconv.AppendFloat(line, v, 'g', -1, 64), ',')
}

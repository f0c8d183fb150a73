package cmdstan

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/floats"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
)

// summarising holds the options of stansummary, and its table so far.
type summarising struct {
	percentiles []float64
	digits      int
	seconds     float64 // of sampling, in all chains
	table       [][]string
}

// stansummary prints the table that CmdStan's does, and may write it as CSV.
func stansummary(args []string, stdout io.Writer) error {
	var s summarising
	flags := pflag.NewFlagSet("stansummary", pflag.ContinueOnError)
	percentiles := flags.StringP("percentiles", "p", "5,50,95", "the percentiles to give")
	csvPath := flags.StringP("csv_filename", "c", "", "write the table there too")
	included := flags.StringArrayP("include_param", "i", nil, "give only this variable or element; may be repeated")
	flags.IntVarP(&s.digits, "sig_figs", "s", 2, "significant digits")
	if proceed, err := toolFlags(flags, args, stdout); !proceed {
		return err
	}
	if s.digits < 1 || s.digits > 18 {
		return fmt.Errorf("sig_figs is %d, but must be from 1 to 18", s.digits)
	}
	if err := s.begin(*percentiles); err != nil {
		return err
	}
	fit, err := readFit(flags.Args())
	if err != nil {
		return err
	}
	s.seconds = samplingSeconds(flags.Args())
	if err := s.addAll(fit, *included); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "Summary by Kurumi of %d chains, with %d draws in all.\n\n", fit.NumChains(), fit.Len())
	aligned := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range s.table {
		fmt.Fprintln(aligned, strings.Join(row, "\t")+"\t")
	}
	if err := aligned.Flush(); err != nil || *csvPath == "" {
		return err
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(s.table) // A buffer takes anything.
	return os.WriteFile(*csvPath, text.Bytes(), 0o666)
}

func (s *summarising) begin(percentiles string) error {
	header := []string{"name", "Mean", "MCSE", "StdDev", "MAD"}
	for word := range strings.SplitSeq(percentiles, ",") {
		if word = strings.TrimSpace(word); word == "" {
			continue
		}
		p, err := strconv.ParseFloat(word, 64)
		if err != nil || !(p >= 0 && p <= 100) {
			return fmt.Errorf("the percentile %q is not a number from 0 to 100", word)
		}
		s.percentiles, header = append(s.percentiles, p), append(header, word+"%")
	}
	s.table = [][]string{append(header, "ESS_bulk", "ESS_tail", "ESS_bulk/s", "R_hat")}
	return nil
}

func (s *summarising) addAll(fit *fitted, included []string) error {
	own := len(samplerColumns)
	if !fit.HasStats() {
		own = 0
	}
	for k, name := range samplerColumns[:own] {
		chains := make([][]float64, fit.NumChains())
		for chain := range chains {
			stats, _ := fit.Stats(chain)
			for _, iteration := range stats {
				chains[chain] = append(chains[chain], statistics(iteration)[k])
			}
		}
		s.table = append(s.table, s.describe(name, chains))
	}
	columns, lengths := draws.NewColumns(fit.variables), fit.Lengths()
	rows := make([][]string, columns.Width())
	err := fit.ScanColumns(1, func() trace.Visitor {
		return func(column int, values []float64) {
			name := shownName(columns.Name(column))
			if len(included) > 0 && !slices.ContainsFunc(included, func(whole string) bool { return isPart(name, whole) }) {
				return
			}
			chains := make([][]float64, len(lengths))
			for chain, n := range lengths {
				chains[chain], values = values[:n], values[n:]
			}
			rows[column] = s.describe(name, chains)
		}
	})
	s.table = append(s.table, slices.DeleteFunc(rows, func(row []string) bool { return row == nil })...)
	for _, whole := range included {
		if !slices.ContainsFunc(s.table[1:], func(row []string) bool { return isPart(row[0], whole) }) {
			return fmt.Errorf("the files have no variable or element %s", whole)
		}
	}
	return err
}

// shownName writes an element of a tuple as a program does: the column pairs.3:1.2 is pairs[3].1[2].
func shownName(column string) string {
	fields := strings.Split(column, ":")
	for k, field := range fields {
		if name, indexes, found := strings.Cut(field, "."); found {
			fields[k] = name + "[" + strings.ReplaceAll(indexes, ".", ",") + "]"
		}
	}
	return strings.Join(fields, ".")
}

func isPart(element, whole string) bool {
	return element == whole || strings.HasPrefix(element, whole+"[") || strings.HasPrefix(element, whole+".")
}

func (s *summarising) describe(name string, chains [][]float64) []string {
	const normalMAD = 1.4826 // makes it the sd of a normal
	d, sorted := diagnostics.Describe(chains), slices.Concat(chains...)
	slices.Sort(sorted)
	var quantiles []float64
	for _, p := range s.percentiles {
		quantiles = append(quantiles, vec.Quantile(sorted, p/100))
	}
	floats.AddConst(-vec.Quantile(sorted, 0.5), sorted)
	for i, deviation := range sorted {
		sorted[i] = math.Abs(deviation)
	}
	slices.Sort(sorted)
	row := []string{name}
	for _, v := range slices.Concat([]float64{d.Mean, d.MCSEMean, d.SD, normalMAD * vec.Quantile(sorted, 0.5)}, quantiles) {
		row = append(row, s.format(v, s.digits))
	}
	// Two digits could not tell an R-hat of 1.04 from 1.
	return append(row, s.format(d.BulkESS, s.digits), s.format(d.TailESS, s.digits), s.format(d.BulkESS/s.seconds, s.digits), s.format(d.RHat, max(3, s.digits)))
}

// format keeps all the digits of a moderate whole part.
func (*summarising) format(v float64, digits int) string {
	if size := math.Abs(v); size >= 1 && size < 1e7 {
		digits = max(digits, len(strconv.Itoa(int(size+0.5))))
	}
	return string(appendNumber(nil, v, digits))
}

// samplingSeconds adds up the times in files that have been read as chains.
func samplingSeconds(paths []string) (total float64) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return math.NaN()
		}
		const tail = 1 << 14
		if _, err := file.Seek(-tail, io.SeekEnd); err != nil { // It is shorter.
			_, _ = file.Seek(0, io.SeekStart)
		}
		for lines := bufio.NewScanner(file); lines.Scan(); {
			if before, found := strings.CutSuffix(lines.Text(), " seconds (Sampling)"); found {
				seconds, _ := strconv.ParseFloat(strings.Trim(before, "# "), 64)
				total += seconds
			}
		}
		file.Close()
	}
	return total
}

// fitted is the sampler's output, with its elements named from 1.
type fitted struct {
	*trace.Trace
	variables []trace.Variable
}

func (f *fitted) Variables() []trace.Variable { return f.variables }

func readFit(paths []string) (*fitted, error) {
	if len(paths) == 0 {
		return nil, errors.New("name the CSV file of each chain")
	}
	all, err := stancsv.ReadFiles(paths...)
	if err != nil {
		return nil, err
	}
	f := &fitted{all, all.Variables()}
	for _, v := range f.variables {
		for k := range v.Dims {
			v.Dims[k].FromOne = true
		}
	}
	return f, nil
}

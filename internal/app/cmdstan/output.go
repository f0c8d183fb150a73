package cmdstan

import (
	"bufio"
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
)

// An output is the CSV file of one chain. Its writer keeps the first error until it is closed.
type output struct {
	*bufio.Writer
	file   *os.File
	digits int
	line   []byte
	// generated is the number of columns that end a row and are generated quantities. failures counts the rows in which all are NaN.
	generated, failures int
}

// outputs creates the files of so many chains, with their settings, so that a bad path is found before any work.
func (r *run) outputs(chains int) ([]*output, error) {
	paths, err := r.eachChain(r.arguments.at("output", "file"), chains, false)
	if err != nil {
		return nil, err
	}
	id := r.arguments.at("id")
	defer func(first string) { id.value = first }(id.value)
	outputs := make([]*output, chains)
	for chain, path := range paths {
		file, err := os.Create(path)
		if err != nil {
			r.close(outputs[:chain], &err)
			return nil, err
		}
		o := &output{Writer: bufio.NewWriterSize(file, 1<<16), file: file, digits: r.digits(), generated: len(r.columns.Names) - r.columns.Generated}
		outputs[chain], id.value = o, strconv.Itoa(r.id+chain)
		o.comment(versionLines...)
		o.comment("model = "+r.Name, "start_datetime = "+r.startTime())
		o.comment(r.arguments.lines(nil, "", false)...)
		o.comment("stanc_version = Kurumi "+kurumiVersion(), "stancflags = ", "kurumi_version = "+kurumiVersion())
	}
	if err := r.saveSettings(paths[0]); err != nil {
		r.close(outputs, &err)
		return nil, err
	}
	return outputs, nil
}

// close sets err, unless it is set. It is for defer.
func (r *run) close(outputs []*output, err *error) {
	failures := 0
	for _, o := range outputs {
		*err = cmp.Or(*err, o.Flush(), o.file.Close())
		failures += o.failures
	}
	if failures > 0 { // Clients show a line that begins so.
		r.say("Exception: every generated quantity is NaN in %s. That block leaves them so when it rejects a draw, "+
			"breaks a constraint, or gives a function an invalid argument.", phrase.Counted(failures, "row"))
	}
}

func (r *run) digits() int {
	if digits := r.arguments.at("output", "sig_figs").int(); digits >= 0 {
		return max(1, digits)
	}
	return 8
}

func (r *run) startTime() string { return r.began.UTC().Format(time.DateTime + " UTC") }

func (r *run) saveSettings(csvPath string) error {
	if !r.arguments.at("output", "save_cmdstan_config").on() {
		return nil
	}
	settings := object{
		{"stan_major_version", stanMajor}, {"stan_minor_version", stanMinor}, {"stan_patch_version", stanPatch},
		{"model_name", r.Name}, {"start_datetime", r.startTime()}, {"kurumi_version", kurumiVersion()},
	}
	stem, _ := withoutExtension(csvPath)
	return os.WriteFile(stem+"_config.json", append(settings, r.arguments.json().(object)...).text(), 0o666)
}

func (o *output) comment(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(o, "#", line)
	}
}

func (o *output) header(own []string, names []string) {
	fmt.Fprintln(o, strings.Join(slices.Concat(own, names), ","))
}

// row writes the method's own columns, and then the program's.
func (o *output) row(own, values []float64) {
	if o.generated > 0 && !slices.ContainsFunc(values[len(values)-o.generated:], func(v float64) bool { return !math.IsNaN(v) }) {
		o.failures++
	}
	o.line = o.line[:0]
	for _, part := range [...][]float64{own, values} {
		for _, v := range part {
			o.line = append(appendNumber(o.line, v, o.digits), ',')
		}
	}
	o.line[len(o.line)-1] = '\n'
	_, _ = o.Write(o.line)
}

// A span is the time that a part of a run took.
type span struct {
	name string
	took time.Duration
}

// timingLines are as clients read them, from the console and from a file.
func timingLines(spans ...span) []string {
	lines, lead := []string{""}, " Elapsed Time:"
	if len(spans) > 1 {
		spans = append(spans, span{"Total", spans[0].took + spans[1].took})
	}
	for _, s := range spans {
		lines = append(lines, fmt.Sprintf("%s %.4f seconds (%s)", lead, s.took.Seconds(), s.name))
		lead = strings.Repeat(" ", len(lead))
	}
	return append(lines, "")
}

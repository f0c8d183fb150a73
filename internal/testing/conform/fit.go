package conform

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/display"
	"github.com/kurumi-mcmc/kurumi/internal/testing/cputime"
	"github.com/kurumi-mcmc/kurumi/internal/testing/mctest"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
)

const (
	chains = 4
	// leastTime is how long a short fit is repeated for, so that garbage collection is paid for.
	leastTime = 200 * time.Millisecond
)

// A Fit is the score of a sampler's default run, over the variables of the parameters block.
type Fit struct {
	// Seconds is the CPU time of all chains, from the data to the draws.
	Seconds float64 `json:"seconds"`
	// ESS is the least bulk or tail ESS, and RHat the largest R-hat.
	ESS  display.NullableFloat `json:"ess"`
	RHat display.NullableFloat `json:"r_hat"`
	// Moments are by the names of elements, as in "beta[1]". Constant elements have none.
	Moments map[string]mctest.Reference `json:"moments"`
}

// Speed returns the effective draws per core-second.
func (f *Fit) Speed() float64 { return float64(f.ESS) / f.Seconds }

// Score scores the draws of some variables.
func Score(draws *trace.Trace, variables []string, seconds float64) (*Fit, error) {
	rows, err := describe(draws, variables)
	if err != nil {
		return nil, err
	}
	ess, rHat := mctest.LeastESS(slices.Collect(maps.Values(rows)))
	f := &Fit{seconds, display.NullableFloat(ess), display.NullableFloat(rHat), map[string]mctest.Reference{}}
	for name, row := range rows {
		if isFinite(row.MCSEMean + row.MCSESD) {
			f.Moments[name] = mctest.Reference{Mean: row.Mean, SD: row.SD, MCSEMean: row.MCSEMean, MCSESD: row.MCSESD}
		}
	}
	return f, nil
}

// describe summarises the elements of some variables, but for those that change only by rounding.
func describe(draws *trace.Trace, variables []string) (map[string]diagnostics.Row, error) {
	rows := map[string]diagnostics.Row{}
	for _, v := range draws.Variables() {
		if !slices.Contains(variables, variableOf(v.Name)) {
			continue
		}
		for i := range v.Size() {
			values, err := draws.Chains(v.ElementName(i))
			if err != nil {
				return nil, err
			}
			row := diagnostics.Describe(values)
			row.Name = elementName(v, i)
			if !(row.SD <= 1e-12*math.Abs(row.Mean)) {
				rows[row.Name] = row
			}
		}
	}
	return rows, nil
}

// elementName counts from 1, whether or not the variable has labels.
func elementName(v trace.Variable, i int) string {
	if len(v.Dims) == 0 {
		return v.Name
	}
	indices := make([]string, len(v.Dims))
	for k, dim := range slices.Backward(v.Dims) {
		indices[k] = strconv.Itoa(1 + i%dim.Size)
		i /= dim.Size
	}
	return v.Name + "[" + strings.Join(indices, ",") + "]"
}

// Agreement compares the mean and sd of each element that has moments with those of some draws.
func Agreement(draws *trace.Trace, moments map[string]mctest.Reference) (*mctest.Family, error) {
	var variables []string
	for name := range moments {
		variable, _, _ := strings.Cut(name, "[")
		variables = append(variables, variableOf(variable))
	}
	rows, err := describe(draws, slices.Compact(slices.Sorted(slices.Values(variables))))
	if err != nil {
		return nil, err
	}
	var family mctest.Family
	for _, name := range slices.Sorted(maps.Keys(moments)) {
		row, found := rows[name]
		if !found {
			return nil, fmt.Errorf("%s is constant, or is not among the draws", name)
		}
		family.Row(row, moments[name])
	}
	return &family, nil
}

// Sample runs CmdStan's default sampler, one chain after another, and scores some variables.
func (c CmdStan) Sample(ctx context.Context, variables []string) (*Fit, error) {
	folder, err := os.MkdirTemp("", "conform")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	var (
		files []string
		total time.Duration
	)
	for chain := 1; chain <= chains; chain++ {
		file := filepath.Join(folder, fmt.Sprintf("chain_%d.csv", chain))
		_, spent, err := c.Run(ctx, "id="+strconv.Itoa(chain), "output", "file="+file, "refresh=0", "sample")
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		total += spent
	}
	draws, err := stancsv.ReadFiles(files...)
	if err != nil {
		return nil, err
	}
	return Score(draws, variables, total.Seconds())
}

// Sample runs Kurumi's default sampler, and times it from the files to the draws.
// As from [mcmc.Sample], an error that matches [mcmc.ErrUnreliable] comes with them.
func (c Case) Sample(ctx context.Context, seed uint64) (draws *trace.Trace, spent time.Duration, err error) {
	start := cputime.Used()
	for repeats := time.Duration(1); ; repeats++ {
		_, p, err := c.load(seed)
		if err != nil {
			return nil, 0, err
		}
		draws, err = mcmc.Sample(ctx, p.Model, mcmc.Options{Seed: seed, Chains: chains})
		if err != nil && !errors.Is(err, mcmc.ErrUnreliable) {
			return nil, 0, err
		}
		spent = cputime.Used() - start
		if spent >= leastTime {
			return draws, spent / repeats, err
		}
	}
}

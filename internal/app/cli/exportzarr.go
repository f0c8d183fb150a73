package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/internal/inference/draws"
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// checkable is what ArviZ's checks need beside the posterior.
type checkable struct {
	groups   map[string]trace.Source
	observed []trace.Data
}

// exportZarr writes all that a fit has, with plain names and the groups for ArviZ's checks.
func exportZarr(cmd *cobra.Command, f fit, out destination) error {
	inPlace := f.store != nil && (out.path == "" || isSameFolder(out.path, f.store.Path()))
	if out.path == "-" || out.path == "" && !inPlace {
		return errors.New("--to zarr writes a folder; name it with --out")
	}
	var own *drawstore.Store
	posterior, contents := trace.Source(f.draws), drawstore.Options{Groups: map[string]trace.Source{}}
	if f.store != nil {
		var err error
		own = &drawstore.Store{Group: drawstore.Group(f.store.Group)}
		if posterior, contents, err = own.Contents(); err != nil {
			return err
		}
	}
	added, err := checkableOf(cmd, f)
	if err != nil {
		return err
	}
	for _, name := range []string{store.LogLikelihood, store.PosteriorPredictive} {
		if inPlace && !out.overwrite && added.groups[name] != nil && contents.Groups[name] != nil {
			return fmt.Errorf("%s has a group %s%.0w", f.store.Path(), name, fs.ErrExist)
		}
	}
	maps.Copy(contents.Groups, added.groups)
	if added.observed != nil {
		contents.Observed = added.observed
	}
	contents.PlainNames, contents.Overwrite = true, out.overwrite
	if bytes := added.bytes(); bytes > 1e9 {
		cmd.PrintErrf("Writing %s, since each row has values at each draw.\n", memory.Format(bytes))
	}
	if inPlace {
		return own.Replace(posterior, contents)
	}
	return drawstore.Save(out.path, posterior, contents)
}

func isSameFolder(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func (c checkable) bytes() (total float64) {
	for _, group := range c.groups {
		for _, length := range group.Lengths() {
			total += float64(length) * float64(trace.Layout{Variables: group.Variables()}.DrawBytes())
		}
	}
	return total
}

func checkableOf(cmd *cobra.Command, f fit) (checkable, error) {
	switch about := f.about.(type) {
	case regression:
		return checkableByModel(cmd, about, f.draws)
	case program:
		data, err := about.Data()
		if err != nil {
			return checkable{}, err
		}
		c, err := checkableByName(f.draws, data)
		if c.groups[store.LogLikelihood] == nil {
			cmd.PrintErrln("ArviZ's LOO needs a generated quantity log_lik, with the log likelihood of each point.")
		}
		if c.groups[store.PosteriorPredictive] == nil {
			cmd.PrintErrln("ArviZ's predictive checks need a generated quantity such as y_rep, which simulates the data y.")
		}
		return c, err
	}
	return checkableByName(f.draws, nil)
}

func checkableByModel(cmd *cobra.Command, r regression, posterior trace.Draws) (c checkable, err error) {
	m, err := r.model(cmd)
	if err != nil {
		return c, err
	}
	definition, _ := m.Definition() // it has been fitted
	if c.observed, _, err = definition.Data(); err != nil {
		return c, err
	}
	joined, err := predict.NewFit(m, posterior)
	if err != nil {
		return c, err
	}
	points, err := joined.LogLikelihood()
	if err != nil {
		return c, err
	}
	prediction, err := joined.Predict(predict.Options{})
	if err != nil {
		return c, err
	}
	var responses []int
	for at, v := range prediction.Variables() {
		if slices.ContainsFunc(c.observed, func(d trace.Data) bool { return d.Name == v.Name }) {
			responses = append(responses, at)
		}
	}
	c.groups = map[string]trace.Source{store.LogLikelihood: points, store.PosteriorPredictive: draws.Select(prediction, responses...)}
	return c, nil
}

// checkableByName follows Stan's conventions: log_lik scores the points, and y_rep or yrep simulates the data y.
func checkableByName(posterior trace.Draws, data map[string]any) (c checkable, err error) {
	c.groups = map[string]trace.Source{}
	var replicates []int
	for at, v := range posterior.Variables() {
		name, isReplicate := strings.CutSuffix(v.Name, "rep")
		name = strings.TrimSuffix(name, "_")
		isNew := !slices.ContainsFunc(c.observed, func(d trace.Data) bool { return d.Name == name })
		if values := flatten(nil, reflect.ValueOf(data[name])); isReplicate && isNew && len(values) > 0 && len(values) == v.Size() {
			simulated, err := posterior.Values(v.ElementName(0))
			if err != nil {
				return c, err
			}
			replicates = append(replicates, at)
			c.observed = append(c.observed, trace.Data{Name: name, Dims: v.Dims, Values: values, Integer: draws.AreIntegers(values) && draws.AreIntegers(simulated)})
		}
	}
	if len(replicates) > 0 {
		simulated := draws.Select(posterior, replicates...)
		for k, response := range c.observed {
			simulated.Holds[k].Name = response.Name
		}
		c.groups[store.PosteriorPredictive] = simulated
	}
	if at := slices.IndexFunc(posterior.Variables(), func(v trace.Variable) bool { return v.Name == "log_lik" }); at >= 0 {
		points := draws.Select(posterior, at)
		if len(c.observed) == 1 && len(c.observed[0].Values) == points.Holds[0].Size() { // ArviZ's LOO-PIT pairs them by name.
			points.Holds[0].Name = c.observed[0].Name
		}
		c.groups[store.LogLikelihood] = points
	}
	return c, nil
}

// flatten appends the numbers of nested slices, row by row.
func flatten(values []float64, v reflect.Value) []float64 {
	switch {
	case v.Kind() == reflect.Interface:
		return flatten(values, v.Elem())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			values = flatten(values, v.Index(i))
		}
	case v.CanFloat():
		return append(values, v.Float())
	case v.CanInt():
		return append(values, float64(v.Int()))
	}
	return values
}

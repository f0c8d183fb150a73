package cli

import (
	"archive/tar"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// These tests open what the first release stored. The archive was made by this file, in a
// checkout of c4f31e9, where batch has what jobs has now, with:
//
//	go test ./internal/app/cli -run WriteRelease -write-release
const releaseArchive = "testdata/first_release.tar.gz"

var writeRelease = flag.Bool("write-release", false, "store the fits of "+releaseArchive)

const releaseDraws = 150

var releaseFits = map[string][]string{
	"groups":  {"y ~ x + kind + (1 | shop)"},
	"slopes":  {"y ~ scale(x) + (1 + x | shop)"},
	"counts":  {"n ~ log(x) * kind + offset(log(x))", "--family", "negbinomial"},
	"poisson": {"n ~ x", "--family", "poisson", "--prior", "x=Normal(0, 1)"},
}

var releaseBatches = map[string][]string{
	"kept":      {"y ~ x", "--by", "kind"},
	"summaries": {"y ~ x", "--by", "kind", "--summaries-only"},
}

func releaseFit(folder, name string, args []string, more ...string) []string {
	fixed := []string{"--out", filepath.Join(folder, name), "--chains", "2", "--draws", fmt.Sprint(releaseDraws), "--seed", "1"}
	return slices.Concat([]string{"fit", filepath.Join(folder, "shops.csv")}, args, fixed, more)
}

// releaseModel uses most kinds of declaration, since a stored run knows each by a digest.
func releaseModel(ys []float64) *model.Model {
	m := model.New()
	x := m.Data("x", []float64{0.1, 0.5, 0.9, 1.4, 1.8, 2.3})
	shops := m.Dim("shop", []string{"a", "b"})
	shop := m.Index("shop_of", shops, []int{0, 1, 0, 1, 0, 1})
	level := m.Param("level", dist.Normal(0, 2), shops)
	b := m.Param("b", dist.Normal(0, 1), model.Size(2))
	sigma := m.Param("sigma", dist.Truncated(dist.Gamma(4, 4), 0.2, math.Inf(1)))
	decay := m.Param("decay", dist.Beta(4, 4))
	stock := autodiff.Scan(func(state autodiff.Expr, inputs ...autodiff.Expr) autodiff.Expr {
		return decay.Mul(state).Add(inputs[0])
	}, autodiff.Const(0), m.Data("spend", []float64{1, 0, 2}))
	bent := x.Map("asinh", math.Asinh, func(v float64) float64 { return 1 / math.Hypot(1, v) })
	m.Observe("y", dist.Normal(level.Gather(shop).Add(b.At(0).Mul(bent)).Add(b.At(1).Mul(x.Square())), sigma), ys)
	m.Observe("revenue", dist.StudentT(4, stock, 1), []float64{1.2, 0.4, 2.1}, model.Weights(m.Data("w", []float64{1, 2, 1})))
	m.AddLogPrior("smooth", level.Slice(1, autodiff.End).Sub(level.Slice(0, -1)).Square().Sum().Scale(-0.1))
	m.Derived("variance", sigma.Square())
	return m
}

var releaseResponses = []float64{0.3, 1.9, 1.1, 2.8, 1.7, 4.1}

// The posterior of a rate is Gamma(1 + Σ sold, 0.1 + days).
var releaseSales = map[string]batch.Data{
	"Kobe":  {Values: map[string]any{"sold": []int{5, 3}}},
	"Kyoto": {Values: map[string]any{"sold": []int{9, 12, 7, 10}}},
	"Nara":  {Values: map[string]any{"sold": []int{2, 4, 4}}},
}

func releaseRates() batch.Model {
	m := model.New()
	m.Observe("sold", dist.Poisson(m.Param("rate", dist.Exponential(0.1))), []float64{0})
	return batch.Rebind(m)
}

// releaseOptions let the chains go on with any kind of processor.
func releaseOptions(draws int) mcmc.Options {
	return mcmc.Options{Chains: 2, Draws: draws, Seed: 1, Store: mcmc.StoreOptions{MixKernels: true}}
}

func TestWriteRelease(t *testing.T) {
	if !*writeRelease {
		t.Skip("needs -write-release")
	}
	file, err := os.Create(releaseArchive)
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	const folder = "."
	rows := "shop,kind,x,y,n\n"
	for i := range 48 {
		shop := i % 8
		x := 1 + float64(i*7%11)/5
		y := 2 + 1.5*x + 2*math.Sin(float64(3*shop)) + math.Sin(float64(i*i))
		rows += fmt.Sprintf("s%d,%s,%.1f,%.2f,%d\n", shop, []string{"new", "old"}[i/8%2], x, y, int(3*x)+i*i%7)
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "shops.csv"), []byte(rows), 0o666))
	for _, runs := range []map[string][]string{releaseFits, releaseBatches} {
		for name, args := range runs {
			printed := succeed(t, releaseFit(folder, name, args, "--json")...)
			require.NoError(t, os.WriteFile(filepath.Join(folder, name+".printed"), []byte(printed), 0o666))
		}
	}
	for name := range releaseFits {
		printed := succeed(t, "predict", filepath.Join(folder, name), filepath.Join(folder, "shops.csv"))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".predicted"), []byte(printed), 0o666))
	}
	for name, other := range map[string]string{"groups": "slopes", "counts": "poisson"} {
		printed := succeed(t, "compare", filepath.Join(folder, name), filepath.Join(folder, other), "--json")
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".compared"), []byte(printed), 0o666))
	}
	_, err = mcmc.SampleTo(t.Context(), releaseModel(releaseResponses), filepath.Join(folder, "library"), releaseOptions(releaseDraws))
	require.NoError(t, err)
	writeKilledBatch(t, filepath.Join(folder, "killed"))

	packed := gzip.NewWriter(file)
	archive := tar.NewWriter(packed)
	require.NoError(t, archive.AddFS(os.DirFS(folder)))
	require.NoError(t, archive.Close())
	require.NoError(t, packed.Close())
	require.NoError(t, file.Close())
}

// writeKilledBatch finishes Kobe, finishes one chain of Kyoto, and does not begin Nara.
func writeKilledBatch(t *testing.T, folder string) {
	inOrder := func(yield func(string, batch.Data) bool) {
		for _, key := range slices.Sorted(maps.Keys(releaseSales)) {
			yield(key, releaseSales[key])
		}
	}
	job, err := jobs.Submit(t.Context(), releaseRates(), inOrder, folder, batch.Options{Sampler: releaseOptions(releaseDraws), LongFit: 1})
	require.NoError(t, err)
	_, err = job.Plan(t.Context())
	require.NoError(t, err)
	pass, err := job.Fit(t.Context(), 0, 2, time.Hour)
	require.NoError(t, err)
	require.Equal(t, []int{0, 1}, pass.Long)
	_, err = job.Finish(t.Context(), 0)
	require.NoError(t, err)
	for _, chain := range []int{0, 1, 0} {
		_, err = job.Advance(t.Context(), 1, chain)
		require.NoError(t, err)
	}
}

// firstRelease unpacks these folders of the archive, and the files beside them.
func firstRelease(t *testing.T, names ...string) (folder string) {
	packed, err := gzip.NewReader(strings.NewReader(contents(t, releaseArchive)))
	require.NoError(t, err)
	archive := tar.NewReader(packed)
	folder = t.TempDir()
	for {
		entry, err := archive.Next()
		if err == io.EOF {
			return folder
		}
		require.NoError(t, err)
		top, _, nested := strings.Cut(entry.Name, "/")
		path := filepath.Join(folder, entry.Name)
		switch {
		case nested && !slices.Contains(names, top):
		case entry.Typeflag == tar.TypeDir:
			require.NoError(t, os.Mkdir(path, 0o777))
		default:
			content, err := io.ReadAll(archive)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path, content, 0o666))
		}
	}
}

// drawsIn returns the first variable's first element, by chain.
func drawsIn(t *testing.T, path string) [][]float64 {
	tr, err := store.Load(path)
	require.NoError(t, err)
	draws, err := tr.Chains(tr.Variables()[0].ElementName(0))
	require.NoError(t, err)
	return draws
}

func assertExtended(t *testing.T, before [][]float64, path string, draws int) {
	t.Helper()
	for chain, after := range drawsIn(t, path) {
		require.Len(t, after, draws)
		assert.True(t, slices.Equal(before[chain], after[:len(before[chain])]), "chain %d of %s lost its draws", chain, path)
	}
}

func columnIn(t *testing.T, csv, name string) []float64 {
	rows, err := table.Read(strings.NewReader(csv), table.Options{})
	require.NoError(t, err)
	column, err := rows.Column(name)
	require.NoError(t, err)
	values, err := column.Numbers()
	require.NoError(t, err)
	return values
}

func TestFitsOfTheFirstReleaseAreSummarisedPredictedFromAndExtended(t *testing.T) {
	for name := range releaseFits {
		t.Run(name, func(t *testing.T) {
			folder := firstRelease(t, name)
			path := filepath.Join(folder, name)
			then := decode[result](t, contents(t, path+".printed"))
			now := decode[result](t, succeed(t, "summary", path, "--json"))
			require.Len(t, now.Parameters, len(then.Parameters))
			for i, p := range then.Parameters {
				assert.Equal(t, p.Name, now.Parameters[i].Name)
				assert.InDelta(t, float64(p.Mean), float64(now.Parameters[i].Mean), 1e-9, p.Name)
			}

			// The expected values follow from the draws alone, with no simulation.
			predicted := succeed(t, "predict", path, filepath.Join(folder, "shops.csv"))
			for _, column := range []string{"mean_low", "mean_high"} {
				assert.InEpsilonSlice(t, columnIn(t, contents(t, path+".predicted"), column), columnIn(t, predicted, column), 1e-6)
			}

			before := drawsIn(t, path)
			longer := decode[result](t, succeed(t, "resume", path, "--draws", "600", "--mix-kernels", "--json"))
			assertExtended(t, before, path, 600)
			for i, p := range then.Parameters {
				// The earlier draws are part of the later, so their own error bounds the difference.
				assert.InDelta(t, float64(p.Mean), float64(longer.Parameters[i].Mean), 5*float64(p.SD)/math.Sqrt(float64(p.BulkESS)), p.Name)
			}
			succeed(t, "resume", path, "--draws", "650", "--json")
		})
	}
}

func TestFitsOfTheFirstReleaseAreCompared(t *testing.T) {
	type ranking struct {
		Models []struct {
			Name string
			ELPD float64
		}
	}
	for name, other := range map[string]string{"groups": "slopes", "counts": "poisson"} {
		folder := firstRelease(t, name, other)
		then := decode[ranking](t, contents(t, filepath.Join(folder, name+".compared")))
		now := decode[ranking](t, succeed(t, "compare", filepath.Join(folder, name), filepath.Join(folder, other), "--json"))
		require.Len(t, now.Models, 2)
		for i, m := range then.Models {
			assert.Equal(t, m.Name, filepath.Base(now.Models[i].Name))
			assert.InEpsilon(t, m.ELPD, now.Models[i].ELPD, 1e-6)
		}
	}
}

func TestLibraryRunOfTheFirstReleaseGoesOn(t *testing.T) {
	path := filepath.Join(firstRelease(t, "library"), "library")
	m := releaseModel(releaseResponses)
	s, err := store.Open(path)
	require.NoError(t, err)
	summary, err := diagnostics.SummarizeStore(s)
	require.NoError(t, err)
	level, err := summary.Row("level[b]")
	require.NoError(t, err)

	fit, err := predict.NewFit(m, s)
	require.NoError(t, err)
	_, err = fit.LOO(t.Context())
	require.NoError(t, err)
	prediction, err := fit.Predict(predict.Options{}, model.Set("x", []float64{0}), model.Set("shop_of", []int{1}))
	require.NoError(t, err)
	draws, err := prediction.Trace(t.Context())
	require.NoError(t, err)
	atZero, err := diagnostics.Summarize(draws).Row("y_mean[0]")
	require.NoError(t, err)
	assert.InDelta(t, level.Mean, atZero.Mean, 1e-9)

	_, err = mcmc.Resume(t.Context(), releaseModel(append([]float64{0.4}, releaseResponses[1:]...)), path, releaseOptions(500))
	require.ErrorIs(t, err, mcmc.ErrMismatch, "other data")
	before := drawsIn(t, path)
	_, err = mcmc.Resume(t.Context(), m, path, releaseOptions(500))
	require.NoError(t, err)
	assertExtended(t, before, path, 500)
}

func figuresOf(parameters []parameterJSON) (figures []float64) {
	for _, p := range parameters {
		for _, f := range []figure{p.Mean, p.SD, p.HDILow, p.HDIHigh, p.BulkESS, p.TailESS, p.RHat} {
			figures = append(figures, float64(f))
		}
	}
	return figures
}

func TestBatchesOfTheFirstReleaseAreSkippedAndExtended(t *testing.T) {
	for name, args := range releaseBatches {
		t.Run(name, func(t *testing.T) {
			folder := firstRelease(t, name)
			path := filepath.Join(folder, name)
			type printed struct {
				Fits []struct {
					result
					Key    string
					Priors []string
					Error  *string
				}
			}
			then := decode[printed](t, contents(t, path+".printed"))
			now := succeed(t, "summary", path, "--json")
			for _, text := range []string{now, succeed(t, releaseFit(folder, name, args, "--json")...)} {
				got := decode[printed](t, text)
				require.Len(t, got.Fits, len(then.Fits))
				for i, fit := range then.Fits { // Kept draws are summarised again, and kernel paths agree only to rounding.
					assert.InEpsilonSlice(t, figuresOf(fit.Parameters), figuresOf(got.Fits[i].Parameters), 1e-12)
					for k, p := range fit.Parameters {
						assert.Equal(t, p.Name, got.Fits[i].Parameters[k].Name)
					}
					got.Fits[i].Parameters = fit.Parameters
				}
				assert.Equal(t, then, got)
			}
			// Where the draws were kept, the fits are checked against their data.
			assert.Equal(t, name == "kept", decode[struct{ Fits []resultJSON }](t, now).Fits[0].R2 != nil)

			rows, err := table.Read(strings.NewReader(contents(t, filepath.Join(folder, "shops.csv"))), table.Options{})
			require.NoError(t, err)
			sets, err := batch.By(rows, "kind")
			require.NoError(t, err)
			rerun := func(draws int) (last batch.Progress) {
				options := batch.Options{Sampler: releaseOptions(draws), SummariesOnly: name == "summaries", Progress: func(p batch.Progress) { last = p }}
				_, err := batch.Run(t.Context(), batch.Formula(args[0], formula.Options{}), sets, path, options)
				require.NoError(t, err)
				return last
			}
			assert.Equal(t, batch.Progress{Total: 2, Done: 2, Skipped: 2}, rerun(releaseDraws))
			if name == "summaries" {
				assert.Equal(t, batch.Progress{Total: 2, Done: 2}, rerun(400))
				return
			}
			one := filepath.Join(path, "new.zarr")
			succeed(t, "predict", one, filepath.Join(folder, "shops.csv"))
			before := drawsIn(t, one)
			assert.Equal(t, batch.Progress{Total: 2, Done: 2}, rerun(400))
			assertExtended(t, before, one, 400)
			assert.Equal(t, batch.Progress{Total: 2, Done: 2, Skipped: 2}, rerun(400))
		})
	}
}

func TestKilledBatchOfTheFirstReleaseGoesOn(t *testing.T) {
	for name, goOn := range map[string]func(*testing.T, string) ([]batch.Result, error){
		"run again": func(t *testing.T, path string) ([]batch.Result, error) {
			var last batch.Progress
			options := batch.Options{Sampler: releaseOptions(releaseDraws), Progress: func(p batch.Progress) { last = p }}
			results, err := batch.Run(t.Context(), releaseRates(), maps.All(releaseSales), path, options)
			assert.Equal(t, batch.Progress{Total: 3, Done: 3, Skipped: 1}, last)
			return results, err
		},
		"by a worker that was upgraded meanwhile": func(t *testing.T, path string) ([]batch.Result, error) {
			paths, err := filepath.Glob(filepath.Join(path, ".kurumi-batch", "job-*"))
			require.NoError(t, err)
			require.Len(t, paths, 1)
			job, err := jobs.Open(paths[0], releaseRates())
			require.NoError(t, err)
			for number := range len(releaseSales) {
				_, err = job.Finish(t.Context(), number)
				require.NoError(t, err)
			}
			return job.Results()
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(firstRelease(t, "killed"), "killed")
			finished := contents(t, filepath.Join(path, "Kobe.json"))
			before := drawsIn(t, filepath.Join(path, "Kyoto.zarr"))
			require.Len(t, before[0], releaseDraws)
			require.Empty(t, before[1])

			results, err := goOn(t, path)
			require.NoError(t, err)
			assert.Equal(t, finished, contents(t, filepath.Join(path, "Kobe.json")))
			assertExtended(t, before, filepath.Join(path, "Kyoto.zarr"), releaseDraws)
			require.Len(t, results, 3)
			for i, exact := range []float64{9 / 2.1, 39 / 4.1, 11 / 3.1} {
				rate := results[i].Summary.Rows[0]
				assert.InDelta(t, exact, rate.Mean, 4*rate.SD/math.Sqrt(rate.BulkESS), results[i].Key)
			}
		})
	}
}

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/kurumi-mcmc/kurumi/bench/torture"
)

// fits are one engine's judged fits.
type fits []torture.Result

// results holds fits by target.
type results map[string]fits

func (rs results) add(r torture.Result) error {
	if !slices.Contains([]torture.Verdict{torture.Silent, torture.Warned, torture.Failed}, r.Verdict) {
		return fmt.Errorf("there is no verdict %q", r.Verdict)
	}
	rs[r.Target] = append(rs[r.Target], r)
	return nil
}

// load reads a file of JSON lines. No path gives no results.
func load(path string) (results, error) {
	rs := results{}
	if path == "" {
		return rs, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); ; {
		var r torture.Result
		err := lines.Decode(&r)
		if errors.Is(err, io.EOF) {
			return rs, nil
		}
		if err == nil {
			err = rs.add(r)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
}

type counts struct{ silentWrong, silentRight, warned, failed int }

func (f fits) counts() (c counts) {
	for _, r := range f {
		switch {
		case r.Verdict == torture.Failed:
			c.failed++
		case r.Verdict == torture.Warned:
			c.warned++
		case r.Wrong:
			c.silentWrong++
		default:
			c.silentRight++
		}
	}
	return c
}

func (f fits) median(figure func(torture.Result) float64) float64 {
	values := make([]float64, len(f))
	for i, r := range f {
		values[i] = figure(r)
	}
	slices.Sort(values)
	return (values[(len(f)-1)/2] + values[len(f)/2]) / 2
}

// fisher is the one-sided exact test: the chance that a of the first n fits, or
// more, are bad, if a + b bad ones fall at random among n + m.
func fisher(a, n, b, m int) (p float64) {
	logChoose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	for k := a; k <= min(n, a+b); k++ {
		p += math.Exp(logChoose(n, k) + logChoose(m, a+b-k) - logChoose(n+m, a+b))
	}
	return p
}

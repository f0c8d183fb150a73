package stancsv

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const (
	adaptationEnd   = "Adaptation terminated"
	fixedParam      = "fixed_param"
	defaultMaxDepth = 10
)

// settings are what the comments above the header say about the run.
type settings struct {
	known      bool // the number of draws is given
	draws      int
	warmup     int // iterations
	warmupRows int
	maxDepth   int
}

// comments holds each "key = value" comment. RStan writes no spaces.
type comments map[string]string

func (c comments) add(comment string) {
	if key, value, ok := strings.Cut(comment, "="); ok {
		c[strings.TrimSpace(key)] = strings.TrimSpace(strings.TrimSuffix(value, "(Default)"))
	}
}

func (c comments) settings(t *table) (settings, error) {
	if method := cmp.Or(c["method"], "sample"); method != "sample" {
		return settings{}, fmt.Errorf("this is the output of Stan's method %q; only that of \"sample\" has chains", method)
	}
	var err error
	count := func(key string, otherwise int) int {
		if c[key] == "" {
			return otherwise
		}
		n, failure := strconv.ParseUint(c[key], 10, 31)
		if failure != nil {
			err = fmt.Errorf("the setting %s is %q, which is not a count", key, c[key])
		}
		return int(n)
	}
	thin := max(1, count("thin", 1))
	rows := func(iterations int) int { return (iterations + thin - 1) / thin }
	s := settings{
		known:    c["num_samples"] != "" || c["iter"] != "",
		warmup:   count("num_warmup", count("warmup", 0)),
		maxDepth: count("max_depth", count("max_treedepth", defaultMaxDepth)),
	}
	s.draws = rows(count("num_samples", count("iter", s.warmup)-s.warmup))
	// A model with no parameters has no warm-up, whatever was asked for.
	if _, moves := t.sampler[stepSizeColumn]; !moves {
		s.warmup = 0
	}
	if saved := strings.ToLower(c["save_warmup"]); saved == "1" || saved == "true" {
		s.warmupRows = rows(s.warmup)
	}
	return s, err
}

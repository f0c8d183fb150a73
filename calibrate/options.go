package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

// Options adjust a calibration. The zero value is a good default.
type Options struct {
	// Replications is the number of data sets to simulate and fit. Zero means
	// 1000, which shows a bias of a fifth of a posterior sd.
	Replications int
	// Seed fixes the result. Zero is a seed like any other.
	Seed uint64
	// Workers caps the cores in use. Zero means all. It never changes the result.
	Workers int
	// FalseAlarmRate bounds the chance that a correct model fails, over all its
	// quantities together. Zero means 0.001.
	FalseAlarmRate float64

	// Simulator, if given, makes the data in place of the model that is fitted. Use
	// it to test a model that cannot be simulated, such as one with added log-density
	// terms, against a plain spelling of the same thing. Responses, parameters and
	// derived values are paired by name. The log likelihood is ranked if every
	// parameter of the fitted model has a partner.
	Simulator *model.Model

	// Fit adjusts each fit. Its Seed, Workers and Progress must be left unset. A fit
	// with under 99 effective draws is run again at four times the length.
	Fit mcmc.Options

	// Progress is called after each replication, never concurrently.
	Progress func(done, total int)
}

func (o Options) resolve() (Options, error) {
	switch {
	case o.Replications < 0:
		return o, fmt.Errorf("option Replications is %d; it must not be negative", o.Replications)
	case o.Workers < 0:
		return o, fmt.Errorf("option Workers is %d; it must not be negative", o.Workers)
	case !(o.FalseAlarmRate >= 0 && o.FalseAlarmRate < 1):
		return o, fmt.Errorf("option FalseAlarmRate is %v; it must be between 0 and 1", o.FalseAlarmRate)
	case o.Fit.Seed != 0 || o.Fit.Workers != 0 || o.Fit.Progress != nil:
		return o, errors.New("option Fit takes no Seed, Workers or Progress; set those of the calibration")
	}
	cores := runtime.GOMAXPROCS(0)
	o.Replications, o.FalseAlarmRate = cmp.Or(o.Replications, 1000), cmp.Or(o.FalseAlarmRate, 0.001)
	o.Workers = min(cmp.Or(o.Workers, cores), cores, o.Replications)
	return o, nil
}

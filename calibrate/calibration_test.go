package calibrate_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/calibrate"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
)

var replications = flag.Int("replications", 0, "calibrate each family this many times, with default fits")

// brief is a fit that is just long enough to rank.
var brief = mcmc.Options{Chains: 1, Draws: 400}

func TestFamiliesAreCalibrated(t *testing.T) {
	options := calibrate.Options{Replications: 30, Fit: mcmc.Options{Chains: 2, Draws: 500}}
	if *replications > 0 {
		options = calibrate.Options{Replications: *replications}
	} else if testing.Short() {
		options.Replications = 2
	}
	options.FalseAlarmRate = 0.001 / float64(len(families))
	for i, family := range families {
		t.Run(family.name, func(t *testing.T) {
			options.Seed = uint64(i)
			result, err := calibrate.Run(t.Context(), build(family.build), options)
			t.Logf("\n%v", result)
			require.NotNil(t, result, "%v", err)
			assert.Empty(t, result.Faults())
			assert.Empty(t, result.Failed)
			if *replications > 0 {
				assert.NoError(t, err)
			} else { // So few fits cannot show whether under 5% are unreliable.
				assert.LessOrEqual(t, len(result.Unreliable), 1+options.Replications/5)
			}
		})
	}
}

// scaled has few rows, so that the prior of sigma matters.
func scaled(m *model.Model) {
	m.Observe("y", dist.Normal(0, m.Param("sigma", dist.Exponential(1))), ones(2))
}

// byHand is scaled, with the transform written out.
func byHand(withJacobian bool) func(*model.Model) {
	return func(m *model.Model) {
		logSigma := m.Param("log_sigma", dist.Flat())
		sigma := m.Derived("sigma", logSigma.Exp())
		m.AddLogPrior("prior", dist.Exponential(1).LogDensity(sigma))
		if withJacobian {
			m.AddLogPrior("jacobian", logSigma)
		}
		m.Observe("y", dist.Normal(0, sigma), ones(2))
	}
}

func located(noise float64, options ...model.Option) func(*model.Model) {
	return func(m *model.Model) {
		m.Observe("y", dist.Normal(m.Param("mu", dist.Normal(0, 1)), noise), ones(10), options...)
	}
}

func TestPlantedFaultsAreCaughtAndNamed(t *testing.T) {
	for name, c := range map[string]struct {
		simulator, fitted func(*model.Model)
		want              map[string]calibrate.Fault
	}{
		"none":             {scaled, byHand(true), map[string]calibrate.Fault{"sigma": ""}},
		"dropped Jacobian": {scaled, byHand(false), map[string]calibrate.Fault{"sigma": calibrate.TooLow}},
		"rate for a scale": {
			func(m *model.Model) { m.Param("wait", dist.Exponential(2)) },
			func(m *model.Model) { m.Param("wait", dist.Exponential(0.5)) },
			map[string]calibrate.Fault{"wait": calibrate.TooHigh},
		},
		"rows counted thrice": {located(1), located(1, model.Weights(3)), map[string]calibrate.Fault{"mu": calibrate.TooNarrow}},
		"noise overstated":    {located(0.1), located(0.2), map[string]calibrate.Fault{"mu": calibrate.TooWide}},
		// The prior is calibrated as a posterior, so only the log likelihood can tell.
		"data ignored": {located(1), located(1000), map[string]calibrate.Fault{"mu": "", calibrate.LogLikelihood: calibrate.TooLow}},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "dropped Jacobian" {
				t.Skip("one fault is enough for -short")
			}
			options := calibrate.Options{Replications: max(*replications, 300), Simulator: build(c.simulator), Fit: brief}
			result, err := calibrate.Run(t.Context(), build(c.fitted), options)
			t.Logf("\n%v", result)
			if name == "none" {
				require.NoError(t, err)
			} else {
				require.ErrorIs(t, err, calibrate.ErrMiscalibrated)
			}
			got := map[string]calibrate.Fault{}
			for _, q := range result.Quantities {
				got[q.Name] = q.Fault
			}
			assert.Subset(t, got, c.want)
		})
	}
}

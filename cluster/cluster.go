package cluster

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/formula"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/stan"
)

// A Cluster is the workers of one Temporal namespace.
type Cluster struct {
	// Client may be one that the program has already.
	Client client.Client
	// HeartbeatTimeout is how long a silent worker keeps its work, in the batches that
	// are started from here. Zero means 30 s.
	HeartbeatTimeout time.Duration
}

// Dial connects as Temporal's own tools do: by TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE,
// TEMPORAL_API_KEY, TEMPORAL_TLS_CA and their like, then by the profile in temporal.toml,
// and otherwise to localhost:7233. Logs go to [slog.Default].
func Dial(ctx context.Context) (*Cluster, error) {
	options, err := envconfig.LoadClientOptions(envconfig.LoadClientOptionsRequest{EnvLookup: environment{envconfig.EnvLookupOS}})
	if err != nil {
		return nil, failure.Errorf("cluster", "Temporal's settings: %w", err)
	}
	options.Logger = log.NewStructuredLogger(slog.Default())
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, failure.Errorf("cluster", "cannot reach Temporal at %s; start it, or set TEMPORAL_ADDRESS: %w",
			cmp.Or(options.HostPort, client.DefaultHostPort), err)
	}
	return &Cluster{Client: c}, nil
}

// Close closes the client. Batches go on without it.
func (c *Cluster) Close() { c.Client.Close() }

// A Model says what the workers are to fit.
type Model struct {
	queue string
	// text is a formula or a program, which goes with the job.
	text batch.Model
}

const formulaQueue = "kurumi"

// Named is the model that workers serve under a name. Each name has a task queue of its own.
func Named(name string) Model {
	if name == "" {
		return Model{}
	}
	return Model{queue: identifier(formulaQueue+"-", name)}
}

// Formula is [batch.Formula], on the workers that serve formulas.
func Formula(text string, options formula.Options) Model {
	return Model{formulaQueue, batch.Formula(text, options)}
}

// Stan is [batch.Stan], on the workers that serve formulas.
func Stan(program *stan.Program) Model {
	if program == nil {
		return Model{}
	}
	return Model{formulaQueue, batch.Stan(program)}
}

var errNoName = failure.Errorf("cluster", "the model has no name")

func prefixed(err error) error { return failure.In("cluster", err) }

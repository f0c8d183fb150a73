package jobs_test

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/app/jobs"
	"github.com/kurumi-mcmc/kurumi/internal/testing/batchtest"
	"github.com/kurumi-mcmc/kurumi/internal/testing/must"
)

func ExampleJob() {
	ctx := context.Background()
	dir := must.Get(os.MkdirTemp("", "fits"))
	defer os.RemoveAll(dir)
	options := jobs.Options{SummariesOnly: true, LongFit: time.Hour}
	submitted := must.Get(jobs.Submit(ctx, jobs.Model{}, batchtest.Sets(2), dir, options))

	// A worker needs only the path, and the model.
	job := must.Get(jobs.Open(submitted.Path(), jobs.Rebind(batchtest.Line())))
	planned := must.Get(job.Plan(ctx))
	pass := must.Get(job.Fit(ctx, 0, planned.Total, time.Hour))
	fmt.Println(planned.Plus(pass.Stored))
	// Output: 2 of 2 fits done
}

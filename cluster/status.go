package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/failure"
)

// ErrNoBatch marks a folder of which Temporal has no batch, or no longer has one.
var ErrNoBatch = errors.New("no batch is known to Temporal")

// Status says how a batch stands.
type Status struct {
	// Progress is zero if it is not known: only a worker can tell, until the batch has run to its end.
	batch.Progress
	Running bool
	// Workers counts those that have asked for its kind of work in the last few minutes.
	Workers int
	// Retrying is the last failure of an activity that is to be tried again, if there is one.
	Retrying string
	// Stopped says why a batch has ended before all its fits did, as the error of [Cluster.Wait] would.
	Stopped error
}

// String returns the status in words.
func (s Status) String() string {
	text := "ended"
	if s.Running {
		text = fmt.Sprintf("running, workers: %d", s.Workers)
	}
	if s.Total > 0 {
		text += "; " + s.Progress.String()
	}
	if s.trouble() != "" {
		text += "; " + s.trouble()
	}
	return text
}

func (s Status) trouble() string {
	switch {
	case s.Stopped != nil:
		return failure.Message(s.Stopped, nil)
	case s.Running && s.Workers == 0:
		return "waiting for a worker that serves its model"
	case s.Retrying != "":
		return "retrying after: " + s.Retrying
	}
	return ""
}

// Status asks after the latest batch of a folder.
func (c *Cluster) Status(ctx context.Context, dir string) (s Status, err error) {
	e, err := c.find(ctx, dir)
	if err != nil {
		return s, err
	}
	if s.Workers, err = c.workers(ctx, e); err != nil {
		return s, prefixed(err)
	}
	if s.Running = e.running(); s.Running {
		s.Retrying = c.lastFailure(ctx, e.description)
	} else if ended := c.Client.GetWorkflow(ctx, e.id, e.run).Get(ctx, &s.Progress); isEnd(ended) {
		_, s.Stopped = explain(ended)
	} else {
		return s, prefixed(ended)
	}
	if s.Workers > 0 {
		asking, release := context.WithTimeout(ctx, 5*time.Second)
		defer release()
		if answer, unanswered := c.Client.QueryWorkflow(asking, e.id, "", progressQuery); unanswered == nil {
			err = answer.Get(&s.Progress)
		}
	}
	return s, prefixed(err)
}

// An execution is the workflow of a folder's latest batch.
type execution struct {
	id, run     string
	job         jobPath
	description *client.WorkflowExecutionDescription
}

const jobMemo = "job"

// find gives the workflow's id even with [ErrNoBatch].
func (c *Cluster) find(ctx context.Context, dir string) (e execution, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return e, prefixed(err)
	}
	e.id = workflowID(dir)
	if e.description, err = c.Client.DescribeWorkflow(ctx, e.id, ""); isNotFound(err) {
		return e, failure.Errorf("cluster", "%w in %s", ErrNoBatch, dir)
	} else if err != nil {
		return e, prefixed(err)
	}
	e.run = e.description.WorkflowExecution.RunID
	return e, prefixed(e.description.GetMemoValue(jobMemo, &e.job))
}

func (e execution) running() bool {
	status := e.description.Status
	return status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW
}

// workers counts pollers for workflow tasks, since a worker whose cores are all busy polls for no activity.
func (c *Cluster) workers(ctx context.Context, e execution) (int, error) {
	queue, err := c.Client.DescribeTaskQueue(ctx, e.description.TaskQueueName, enums.TASK_QUEUE_TYPE_WORKFLOW)
	return len(queue.GetPollers()), err
}

// lastFailure looks at a workflow's activities, and at those of one of its children.
func (c *Cluster) lastFailure(ctx context.Context, d *client.WorkflowExecutionDescription) string {
	for _, a := range d.RawResponse.GetPendingActivities() {
		if a.GetLastFailure() != nil && a.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED {
			return a.GetLastFailure().GetMessage()
		}
	}
	if children := d.RawResponse.GetPendingChildren(); len(children) > 0 {
		if child, err := c.Client.DescribeWorkflow(ctx, children[0].GetWorkflowId(), ""); err == nil {
			return c.lastFailure(ctx, child)
		}
	}
	return ""
}

// isEnd tells a workflow's own error from a failure to hear of it.
func isEnd(err error) bool {
	_, ok := errors.AsType[*temporal.WorkflowExecutionError](err)
	return ok
}

func isNotFound(err error) bool {
	_, ok := errors.AsType[*serviceerror.NotFound](err)
	return ok
}

func isOutage(err error) bool {
	_, unavailable := errors.AsType[*serviceerror.Unavailable](err)
	_, slow := errors.AsType[*serviceerror.DeadlineExceeded](err)
	_, throttled := errors.AsType[*serviceerror.ResourceExhausted](err)
	return unavailable || slow || throttled
}

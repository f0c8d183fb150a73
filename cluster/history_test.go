//go:build unix

package cluster

import (
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"google.golang.org/protobuf/proto"
)

// usage is what a batch took of Temporal, over all its workflows and their runs.
type usage struct {
	activities          map[string]int
	retried, handedBack int // activities
	runs                int // of the batch's own workflow
	// These are the most in any one run.
	events, pending, eventBytes int
}

func (r *rig) usage(dir string) usage {
	e, err := r.find(r.t.Context(), dir)
	require.NoError(r.t, err)
	u := usage{activities: map[string]int{}}
	for run := e.description.RawResponse.GetWorkflowExecutionInfo().GetFirstRunId(); run != ""; u.runs++ {
		run = r.tally(&u, e.id, run)
	}
	return u
}

// tally returns the run that continues this one, if any does.
func (r *rig) tally(u *usage, id, run string) (next string) {
	pending := 0
	for events := r.Client.GetWorkflowHistory(r.t.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(r.t, err)
		switch event.GetEventType() {
		case enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED:
			u.activities[event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName()]++
			pending++
		case enums.EVENT_TYPE_ACTIVITY_TASK_STARTED:
			if event.GetActivityTaskStartedEventAttributes().GetAttempt() > 1 {
				u.retried++
			}
		case enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED:
			pending--
		case enums.EVENT_TYPE_ACTIVITY_TASK_FAILED:
			pending--
			if event.GetActivityTaskFailedEventAttributes().GetFailure().GetApplicationFailureInfo().GetType() == handedBack {
				u.handedBack++
			}
		case enums.EVENT_TYPE_CHILD_WORKFLOW_EXECUTION_STARTED:
			child := event.GetChildWorkflowExecutionStartedEventAttributes().GetWorkflowExecution()
			for run := child.GetRunId(); run != ""; {
				run = r.tally(u, child.GetWorkflowId(), run)
			}
		case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW:
			next = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
		u.events, u.pending, u.eventBytes = max(u.events, int(event.GetEventId())), max(u.pending, pending), max(u.eventBytes, proto.Size(event))
	}
	return next
}

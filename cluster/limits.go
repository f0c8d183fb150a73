package cluster

import (
	"time"

	"go.temporal.io/sdk/workflow"
)

// Temporal allows a workflow 2,000 pending activities, as many children, and a history of 51,200 events or 50 MB.
const (
	mostPending       = 500
	defaultMostEvents = 30_000
	mostHistoryBytes  = 30e6
)

// Temporal Cloud allows a namespace 500 actions a second by default. An activity's start is one, so
// is a heartbeat, and a child's start is two, for five activities or more: 200 + 200 + 80.
const (
	activitiesPerSecond = 200
	beatsPerSecond      = 200
	mostActivities      = 2000 // under way, in all of a batch's workflows

	shortestBeat = 2 * time.Second
	longestBeat  = mostActivities / beatsPerSecond * time.Second
)

// beatFor spaces the heartbeats of a batch. A cancel comes as the answer to one, so a small batch has them often.
func beatFor(fits, chains int) time.Duration {
	activities := min(fits*chains, mostActivities)
	return max(shortestBeat, time.Duration(activities)*time.Second/beatsPerSecond)
}

func (s settings) historyIsFull(ctx workflow.Context) bool {
	info := workflow.GetInfo(ctx)
	return info.GetCurrentHistoryLength() > s.MostEvents || info.GetCurrentHistorySize() > mostHistoryBytes
}

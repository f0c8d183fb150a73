package jobs

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
)

func (j *Job) publish(stage *durable.Stage, records ...record) error {
	files, err := j.folder.filesOf(records)
	if err != nil {
		return err
	}
	return stage.Publish(files...)
}

func (f folder) filesOf(records []record) ([]durable.File, error) {
	files := make([]durable.File, len(records))
	for i, r := range records {
		text, err := json.Marshal(r)
		if err != nil {
			return nil, err
		}
		files[i] = durable.File{Path: f.file(r.Key, r.ending()), Content: append(text, '\n')}
	}
	return files, nil
}

// A publisher stores results in the background, so that no core waits for the disk.
// Those that arrive at about the same time go together, and share their syncs.
type publisher struct {
	// stage is where any goroutine may draft a store.
	stage *durable.Stage
	queue chan arrival
	done  chan struct{}
	// These are good once done is closed.
	stored Progress
	err    error
}

const (
	linger = 50 * time.Millisecond
	// Stores wait longer, since one sync serves any number of them.
	storesLinger = 250 * time.Millisecond
	mostWaiting  = 256
)

// arrival is a record to store, or only the count of one that is stored already.
type arrival struct {
	record *record
	count  Progress
	// store is the fit's, if that is still in the publisher's stage.
	store *durable.Tree
}

func arrivalOf(r record) arrival { return arrival{record: &r, count: r.count()} }

// newPublisher tells report, which may be nil, of each lot that is stored, and stop of a failure.
func (j *Job) newPublisher(report func(Progress), stop func(error)) (*publisher, error) {
	stage, err := j.newStage()
	if err != nil {
		return nil, err
	}
	p := &publisher{stage: stage, queue: make(chan arrival, mostWaiting), done: make(chan struct{})}
	volume := stage.OpenVolume()
	go func() {
		defer close(p.done)
		for first := range p.queue {
			records, stores, count := p.gather(first)
			if p.err != nil {
				continue
			}
			var results []durable.File
			if results, p.err = j.folder.filesOf(records); p.err == nil {
				p.err = volume.Publish(stores, results)
			}
			if p.err != nil {
				stop(p.err)
			} else if p.stored = p.stored.Plus(count); report != nil {
				report(count)
			}
		}
		volume.Close()
		p.err = cmp.Or(p.err, stage.Close())
	}()
	return p, nil
}

func (p *publisher) gather(next arrival) (records []record, stores []*durable.Tree, count Progress) {
	wait := linger
	if next.store != nil {
		wait = storesLinger
	}
	due := time.After(wait)
	for more := true; more; {
		if count = count.Plus(next.count); next.record != nil {
			records = append(records, *next.record)
		}
		if next.store != nil {
			stores = append(stores, next.store)
		}
		if len(records) == mostWaiting {
			break
		}
		select {
		case next, more = <-p.queue:
		case <-due:
			more = false
		}
	}
	return records, stores, count
}

func (p *publisher) add(a arrival) { p.queue <- a }

// close waits until all is stored.
func (p *publisher) close() (Progress, error) {
	close(p.queue)
	<-p.done
	return p.stored, p.err
}

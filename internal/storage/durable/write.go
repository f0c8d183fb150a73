package durable

import (
	"cmp"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Pending file waits in a stage for [Stage.Install].
type Pending struct{ from, to string }

// isFlood reports whether files, made in so much time, should leave the page cache.
// Others stay, for the summary that usually follows. But a flood would take new pages
// all the time, which on a virtual machine can cost more than all the rest of writing.
func isFlood(files []File, madeIn time.Duration) bool {
	const leastBytes, leastBytesPerSecond = 4 << 20, 32 << 20
	bytes := 0
	for _, f := range files {
		bytes += len(f.Content)
	}
	return bytes >= leastBytes && float64(bytes) >= leastBytesPerSecond*madeIn.Seconds()
}

// writeAll makes and syncs each pending file, with the content of its like in files.
func (s *Stage) writeAll(pending []Pending, files []File) error {
	const openAtOnce = 32
	flood := isFlood(files, time.Since(s.written))
	defer func() { s.written = time.Now() }()
	for ; len(files) > openAtOnce; pending, files = pending[openAtOnce:], files[openAtOnce:] {
		if err := writeBatch(pending[:openAtOnce], files, flood); err != nil {
			return err
		}
	}
	return writeBatch(pending, files, flood)
}

// writeBatch makes the files in turn, since they would only queue for their
// folder, and then waits for the disk for all together.
func writeBatch(pending []Pending, files []File, flood bool) (err error) {
	var open []*os.File
	defer func() {
		for i, f := range open {
			err = cmp.Or(err, naming(pending[i].to, f.Close()))
		}
	}()
	for i, p := range pending {
		f, err := create(p.from, files[i].Content)
		if err != nil {
			return naming(p.to, err)
		}
		open = append(open, f)
		startWriteback(f)
	}
	if flood {
		// A system call can keep its processor idle for 10 ms. Let others use it while the disk works.
		runtime.Gosched()
	}
	return together(len(open), func(i int) error {
		err := attempt("sync", pending[i].from, open[i].Sync)
		if flood {
			uncache(open[i])
		}
		return naming(pending[i].to, err)
	})
}

// create writes a file, and leaves it open.
func create(path string, content []byte) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|openFlags, 0o666)
	if err != nil {
		return nil, err
	}
	err = attempt("write", path, func() error {
		_, err := f.Write(content)
		return err
	})
	if err != nil {
		_ = f.Close() // The first error is the one to report.
		return nil, err
	}
	return f, nil
}

// together calls do(0) to do(n-1), several at once, since a file system serves
// syncs that wait together with one flush.
func together(n int, do func(i int) error) error {
	const atOnce = 16
	failures := make([]error, max(1, min(n, atOnce)))
	var claimed atomic.Int64
	work := func(worker int) {
		for i := claimed.Add(1); i <= int64(n) && failures[worker] == nil; i = claimed.Add(1) {
			failures[worker] = do(int(i - 1))
		}
	}
	var wg sync.WaitGroup
	for worker := 1; worker < len(failures); worker++ {
		wg.Go(func() { work(worker) })
	}
	work(0)
	wg.Wait()
	return cmp.Or(failures...)
}

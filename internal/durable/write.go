package durable

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
)

// bulkBytes in one batch make it part of a stream. A stream that stayed in the page
// cache would crowd out other files, and would take new pages all the time, which
// on a virtual machine can cost more than all the rest of writing.
const bulkBytes = 4 << 20

// A Pending file waits in a stage for [Stage.Install].
type Pending struct{ from, to string }

// writeAll makes and syncs each pending file, with the content of its like in
// files, and syncs some folders once all are made.
func writeAll(pending []Pending, files []File, folders []string) error {
	const openAtOnce = 32
	for ; len(files) > openAtOnce; pending, files = pending[openAtOnce:], files[openAtOnce:] {
		if err := writeBatch(pending[:openAtOnce], files, nil); err != nil {
			return err
		}
	}
	return writeBatch(pending, files, folders)
}

// writeBatch makes the files in turn, since they would only queue for their
// folder, and then waits for the disk for all together.
func writeBatch(pending []Pending, files []File, folders []string) (err error) {
	var open []*os.File
	defer func() {
		for i, f := range open {
			err = cmp.Or(err, naming(pending[i].to, f.Close()))
		}
	}()
	bytes := 0
	for i, p := range pending {
		f, err := os.OpenFile(p.from, os.O_WRONLY|os.O_CREATE|os.O_EXCL|openFlags, 0o666)
		if err != nil {
			return naming(p.to, err)
		}
		open, bytes = append(open, f), bytes+len(files[i].Content)
		err = attempt("write", p.from, func() error {
			_, err := f.Write(files[i].Content)
			return err
		})
		if err != nil {
			return naming(p.to, err)
		}
		startWriteback(f)
	}
	if bytes >= bulkBytes {
		// A system call can keep its processor idle for 10 ms. Let others use it while the disk works.
		runtime.Gosched()
	}
	return together(len(open)+len(folders), func(i int) error {
		if i >= len(open) {
			return syncFolder(folders[i-len(open)])
		}
		err := attempt("sync", pending[i].from, open[i].Sync)
		if bytes >= bulkBytes {
			uncache(open[i])
		}
		return naming(pending[i].to, err)
	})
}

// syncFolder makes a folder's entries survive a power cut, where the system can.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.OpenFile(path, os.O_RDONLY|openFlags, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	err = attempt("sync", path, f.Sync)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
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

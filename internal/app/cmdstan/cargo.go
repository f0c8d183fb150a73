package cmdstan

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
)

// The release of CmdStan whose language, arguments and files these follow.
const (
	stanMajor, stanMinor, stanPatch = "2", "39", "0"
	stanVersion                     = stanMajor + "." + stanMinor + "." + stanPatch
)

// Cargo is what a copy of the executable carries: the name of a tool, or a program.
type Cargo struct {
	Tool string `json:",omitempty"`
	// Name is the model's, and File is what messages call its Source.
	Name, File, Source string
	Included           map[string]syntax.File
	// Threads says that it was built with STAN_THREADS, which only tells clients how to run it.
	Threads bool
}

// An executable ends with its cargo as JSON, the length of that in 8 bytes, and this mark.
const mark = "\x00kurumi as cmdstan\x00"

var tools = map[string]func(args []string, stdout io.Writer) error{
	"stanc": stanc, "stansummary": stansummary, "diagnose": diagnose,
}

// An executable with cargo runs it from here, and not from main. Clients start a process for each chain,
// and a small one is sampled in less time than the packages for workbooks and plots take to initialise.
func init() {
	if cargo := own(); cargo != nil {
		go cargo.main() // This goroutine is locked to its thread, which slows each switch.
		select {}
	}
}

// own returns the cargo of the running executable, or nil if it has none.
func own() *Cargo {
	self, err := openSelf()
	if err != nil {
		return nil
	}
	defer self.Close()
	cargo, _, _ := readCargo(self)
	return cargo
}

func openSelf() (*os.File, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// readCargo also returns the size of the executable without it.
func readCargo(file *os.File) (cargo *Cargo, bare int64, err error) {
	var end [8 + len(mark)]byte
	at, err := file.Seek(-int64(len(end)), io.SeekEnd)
	if err != nil {
		return nil, 0, err
	}
	if _, err := io.ReadFull(file, end[:]); err != nil || string(end[8:]) != mark {
		return nil, at + int64(len(end)), err
	}
	size := int64(binary.LittleEndian.Uint64(end[:]))
	err = json.NewDecoder(io.NewSectionReader(file, at-size, size)).Decode(&cargo)
	return cargo, at - size, err
}

// write makes a copy of the running executable that carries c. It replaces a file in one step, so that may be running.
func (c *Cargo) write(path string) error {
	self, err := openSelf()
	if err != nil {
		return err
	}
	defer self.Close()
	_, bare, err := readCargo(self)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".kurumi-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, errSeek := self.Seek(0, io.SeekStart)
	_, errCopy := io.CopyN(file, self, bare)
	note, _ := json.Marshal(c) // It holds only text.
	_, errWrite := file.Write(append(binary.LittleEndian.AppendUint64(note, uint64(len(note))), mark...))
	if err := cmp.Or(errSeek, errCopy, errWrite, file.Chmod(0o755), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// errReported is a failure that has been described already.
var errReported = errors.New("reported")

// main carries out the process's command line, and exits.
func (c *Cargo) main() {
	if os.Getenv("GOGC") == "" { // Most runs are over before collecting could pay. After once, it is as usual.
		usual := debug.SetGCPercent(800)
		runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
	os.Exit(c.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
}

// Run carries out a command line of the tool or the program, and returns the exit code.
func (c *Cargo) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := c.run(ctx, args, stdout)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) { // cmdstanpy shows only the lines that begin with "Er" or "Ex".
		fmt.Fprintln(stderr, "Error:", failure.Message(err, nil))
	}
	return 1
}

func (c *Cargo) run(ctx context.Context, args []string, stdout io.Writer) (err error) {
	defer failure.Catch(&err)
	if tool := tools[c.Tool]; tool != nil {
		return tool(args, stdout)
	}
	return c.runProgram(ctx, args, stdout)
}

func kurumiVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

package conform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// CmdStan is a program that CmdStan has built, with its data.
type CmdStan struct {
	Executable string
	// Data is the path of a JSON file, or empty.
	Data string
	Seed uint64
}

// A Failure is CmdStan's own refusal of a program or its data.
type Failure string

func (f Failure) Error() string { return string(f) }

// Build compiles a copy of a program in a folder, with the CmdStan at home, and returns the executable.
func Build(ctx context.Context, home, program string, includes []string, folder string) (string, error) {
	source, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	executable := filepath.Join(folder, "program")
	if err := os.WriteFile(executable+".stan", source, 0o644); err != nil {
		return "", err
	}
	if runtime.GOOS == "windows" {
		executable += ".exe"
	}
	paths := append([]string{filepath.Dir(program)}, includes...)
	for i := range paths {
		paths[i], err = filepath.Abs(paths[i])
		if err != nil {
			return "", err
		}
	}
	flags := "STANCFLAGS=--include-paths=" + strings.Join(paths, ",")
	output, err := exec.CommandContext(ctx, "make", "-s", "-C", home, flags, filepath.ToSlash(executable)).CombinedOutput()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return "", Failure("it does not compile: " + oneLine(string(output)))
	}
	return executable, err
}

// Run runs the executable with arguments that follow the seed and the data. It returns
// what that printed, and its CPU time. An exit with an error gives a [Failure].
func (c CmdStan) Run(ctx context.Context, arguments ...string) (printed string, spent time.Duration, err error) {
	common := []string{"random", "seed=" + strconv.FormatUint(c.Seed, 10)}
	if c.Data != "" {
		common = append(common, "data", "file="+c.Data)
	}
	executable, err := filepath.Abs(c.Executable)
	if err != nil {
		return "", 0, err
	}
	command := exec.CommandContext(ctx, executable, append(common, arguments...)...)
	output, err := command.CombinedOutput()
	printed = string(output)
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return printed, 0, ctx.Err()
	case errors.As(err, &exit):
		return printed, 0, Failure(complaint(printed))
	case err != nil:
		return printed, 0, err
	}
	return printed, command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}

var (
	exception = regexp.MustCompile(`Exception: .*(\n.*\(in '.*)?`)
	folders   = regexp.MustCompile(`\(in '[^']*', `)
)

// complaint picks the last exception from what CmdStan printed, or else its last lines.
func complaint(printed string) string {
	if found := exception.FindAllString(printed, -1); found != nil {
		return oneLine(folders.ReplaceAllString(strings.ReplaceAll(found[len(found)-1], "Exception: ", ""), "("))
	}
	lines := strings.Split(strings.TrimSpace(printed), "\n")
	return oneLine(strings.Join(lines[max(0, len(lines)-3):], " "))
}

func oneLine(text string) string {
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(text), " "))
}

// A table is one of CmdStan's CSV files.
type table struct {
	header []string
	rows   []Numbers
}

func readTable(path string) (table, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return table{}, err
	}
	var t table
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if t.header == nil {
			t.header = strings.Split(line, ",")
			continue
		}
		var row Numbers
		if err := row.UnmarshalJSON([]byte(strings.ReplaceAll(line, "-nan", "nan"))); err != nil {
			return table{}, fmt.Errorf("%s: %w", path, err)
		}
		if len(row) != len(t.header) {
			return table{}, fmt.Errorf("%s: a row has %d of %d columns", path, len(row), len(t.header))
		}
		t.rows = append(t.rows, row)
	}
	return t, nil
}

// statistics counts the leading columns that are the sampler's.
func (t table) statistics() int {
	count := 0
	for count < len(t.header) && strings.HasSuffix(t.header[count], "__") {
		count++
	}
	return count
}

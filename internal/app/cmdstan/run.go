package cmdstan

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/stan/posterior"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/stan"
)

// A run is one command line of a program's executable.
type run struct {
	*Cargo
	ctx context.Context
	// method is the choice among the arguments, below which the method's own lie.
	arguments, method *argument
	stdout            io.Writer
	began             time.Time
	seed              uint64
	id                int

	posterior *posterior.Posterior
	columns   *posterior.Columns
	// surplus is taken from each of the model's log densities, to give the program's.
	surplus float64
}

var methods = map[string]func(*run) error{
	"sample":              (*run).sample,
	"optimize":            (*run).optimize,
	"laplace":             (*run).laplace,
	"pathfinder":          (*run).pathfinder,
	"variational":         (*run).variational,
	"generate_quantities": (*run).generateQuantities,
	"log_prob":            (*run).logProb,
	"diagnose":            (*run).testGradient,
}

func (c *Cargo) runProgram(ctx context.Context, args []string, stdout io.Writer) error {
	if len(args) == 1 && args[0] == "info" {
		fmt.Fprintf(stdout, "%s\nSTAN_THREADS=%v\nSTAN_MPI=false\nSTAN_OPENCL=false\nSTAN_NO_RANGE_CHECKS=false\nkurumi_version = %s\n",
			strings.Join(versionLines, "\n"), c.Threads, kurumiVersion())
		return nil
	}
	if len(args) > 0 && (args[len(args)-1] == "help" || args[len(args)-1] == "help-all") {
		fmt.Fprintf(stdout, "%s, run by Kurumi. It takes CmdStan's arguments:\n%s\n", c.Name, strings.Join(grammar().lines(nil, "  ", true), "\n"))
		return nil
	}
	arguments, err := parseArguments(args)
	if err != nil {
		return err
	}
	r := &run{
		Cargo: c, ctx: ctx, arguments: arguments, method: arguments.at("method"),
		stdout: &lockedWriter{to: stdout}, began: time.Now(), id: arguments.at("id").int(),
	}
	if err := r.settle(); err != nil {
		return err
	}
	// Clients show what follows the empty line.
	r.say("%s\n", strings.Join(arguments.lines(nil, "", false), "\n"))
	if err := r.load(); err != nil {
		return err
	}
	return methods[r.method.value](r)
}

var versionLines = []string{"stan_version_major = " + stanMajor, "stan_version_minor = " + stanMinor, "stan_version_patch = " + stanPatch}

// settle fills in the arguments that come from elsewhere.
func (r *run) settle() error {
	seed := r.arguments.at("random", "seed")
	if seed.value == "-1" {
		seed.value = strconv.Itoa(int(rand.Int32()))
	}
	r.seed = uint64(seed.parsed().(int64))
	threads := r.arguments.at("num_threads")
	if value := os.Getenv("STAN_NUM_THREADS"); value != "" && !threads.given {
		if _, err := threads.take("STAN_NUM_THREADS=" + value); err != nil {
			return fmt.Errorf("STAN_NUM_THREADS: %w", err)
		}
	}
	return nil
}

func (r *run) threads() int {
	if n := r.arguments.at("num_threads").int(); n > 0 {
		return min(n, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// load runs the program on its data.
func (r *run) load() error {
	program, err := checked(syntax.ParseAgain(r.File, r.Source, r.Included))
	if err != nil {
		return err
	}
	var data map[string]any
	if path := r.arguments.at("data", "file").value; path != "" {
		if data, err = readJSON(path); err != nil {
			return err
		}
	}
	if r.posterior, err = posterior.New(program, data, posterior.Options{Seed: r.seed, Print: r.stdout}); err != nil {
		return err
	}
	r.columns, r.surplus = r.posterior.Columns(), r.posterior.Surplus()
	if strings.Contains(program.Text, "profile") && regexp.MustCompile(`\bprofile\s*\(\s*"`).MatchString(program.Text) {
		r.say("Kurumi does not time profile statements, and writes no profile_file.")
	}
	return nil
}

func readJSON(path string) (map[string]any, error) {
	if _, extension := withoutExtension(path); strings.EqualFold(extension, ".R") || strings.EqualFold(extension, ".rdump") {
		return nil, fmt.Errorf("%s: the format of R's dump is not supported by Kurumi; write it as JSON", path)
	}
	return stan.ReadData(path)
}

func (r *run) say(format string, args ...any) { fmt.Fprintf(r.stdout, format+"\n", args...) }

// warning puts a doubt about the results in one line. cmdstanpy shows it because of its first two letters.
func warning(doubt error) string {
	message := strings.TrimPrefix(failure.Message(doubt, nil), "optimize: ")
	return "Examine these results before using them: " + explainChains(strings.ReplaceAll(message, "\n", "; "))
}

// explainChains keeps a reader from taking the numbers in a finding for CmdStan's ids.
func explainChains(finding string) string {
	if regexp.MustCompile(`\b[Cc]hains? \d`).MatchString(finding) {
		return finding + " (This counts chains from 0, whatever their ids.)"
	}
	return finding
}

// eachChain returns the files of so many chains: those of a list with commas, or else the name with each chain's id.
// If a file is to be read and the first chain has none of its own, all share the one that is named.
func (r *run) eachChain(a *argument, chains int, reading bool) ([]string, error) {
	if chains == 1 {
		return []string{a.value}, nil
	}
	paths := strings.Split(a.value, ",")
	if len(paths) == chains {
		return paths, nil
	}
	if len(paths) > 1 {
		return nil, fmt.Errorf("%s names %d files for %d chains", a.name, len(paths), chains)
	}
	stem, extension := withoutExtension(a.value)
	own := func(chain int) string { return fmt.Sprintf("%s_%d%s", stem, r.id+chain, extension) }
	_, err := os.Stat(own(0))
	paths = make([]string, chains)
	for chain := range paths {
		paths[chain] = own(chain)
		if reading && err != nil {
			paths[chain] = a.value
		}
	}
	return paths, nil
}

type lockedWriter struct {
	lock sync.Mutex
	to   io.Writer
}

func (w *lockedWriter) Write(line []byte) (int, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.to.Write(line)
}

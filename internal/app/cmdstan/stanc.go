package cmdstan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kurumi-mcmc/kurumi/internal/stan/check"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// noCPlusPlus is written where C++ is asked for. cmdstanr always asks, though it compiles that only to expose functions.
const noCPlusPlus = "#error \"Kurumi makes no C++, so a program's functions and methods cannot be exposed. Use CmdStan for that.\"\n"

// toolFlags parses a tool's command line. It reports whether there is more to do than to print its help.
func toolFlags(flags *pflag.FlagSet, args []string, stdout io.Writer) (proceed bool, err error) {
	flags.Usage = func() {}
	err = flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintf(stdout, "Usage: %s [OPTION...] FILE...\n%s", flags.Name(), flags.FlagUsages())
		return false, nil
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		err = fmt.Errorf("the %s of Kurumi does not support the option %s", flags.Name(), unknown.GetSpecifiedName())
	}
	return err == nil, err
}

// stanc checks a program, and describes it or makes its executable.
func stanc(args []string, stdout io.Writer) error {
	flags := pflag.NewFlagSet("stanc", pflag.ContinueOnError)
	var (
		cargo      Cargo
		includes   = flags.StringSliceP("include-paths", "I", nil, "the folders that #include reads from")
		info       = flags.Bool("info", false, "print the program's variables as JSON")
		version    = flags.Bool("version", false, "print the version")
		executable = flags.String("executable", "", "write the program's executable there")
		header     = flags.StringP("o", "o", "", "write a C++ file there, which only says that Kurumi makes none")
	)
	flags.StringVar(&cargo.Name, "name", "", "the model's name")
	flags.StringVar(&cargo.File, "filename-in-msg", "", "what messages call the file")
	flags.BoolVar(&cargo.Threads, "threads", false, "have the executable say STAN_THREADS=true")
	for _, name := range []string{"O", "O0", "O1", "Oexperimental", "standalone-functions"} {
		flags.Bool(name, false, "concerns only C++")
	}
	if proceed, err := toolFlags(flags, args, stdout); !proceed {
		return err
	}
	if *version {
		fmt.Fprintf(stdout, "stanc3 v%s (Kurumi %s)\n", stanVersion, kurumiVersion())
		return nil
	}
	if flags.NArg() != 1 {
		return fmt.Errorf("stanc takes one program, but was given %q", flags.Args())
	}
	path := flags.Arg(0)
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	stem, _ := withoutExtension(filepath.Base(path))
	cargo.File, cargo.Name = cmp.Or(cargo.File, path), cmp.Or(cargo.Name, stem+"_model")
	program, err := checked(syntax.Parse(cargo.File, string(source), append(*includes, filepath.Dir(path))))
	switch {
	case err != nil:
	case *info:
		_, err = stdout.Write(describe(program))
	case *executable != "":
		cargo.Source, cargo.Included = string(source), program.Included
		err = cargo.write(*executable)
	case *header != "":
		err = os.WriteFile(*header, []byte(noCPlusPlus), 0o666)
	}
	return err
}

func checked(program *syntax.Program, err error) (*syntax.Program, error) {
	if err != nil {
		return nil, err
	}
	return program, check.Program(program)
}

// describe lists a program's variables in their order, and its included files.
func describe(program *syntax.Program) []byte {
	var all object
	for _, block := range []syntax.Block{syntax.Data, syntax.Parameters, syntax.TransformedParameters, syntax.GeneratedQuantities} {
		variables := object{}
		for _, d := range program.Declarations(block) {
			variables = append(variables, member{d.Variable.Name, describeType(d.Variable.Type)})
		}
		all = append(all, member{strings.Replace(block.String(), "data", "inputs", 1), variables})
	}
	paths := []string{}
	for _, file := range program.Included {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return append(all, member{"included_files", paths}).text()
}

func describeType(t types.Type) object {
	var element any = "real"
	switch t.Kind {
	case types.Int:
		element = "int"
	case types.Tuple:
		var fields []object
		for _, field := range t.Fields {
			fields = append(fields, describeType(field))
		}
		element = fields
	}
	return object{{"type", element}, {"dimensions", t.Rank()}}
}

// An object is one of JSON's that keeps its order.
type object []member

type member struct {
	name  string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%q:%s", m.name, value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// text is for an object whose numbers are all finite.
func (o object) text() []byte {
	text, _ := json.MarshalIndent(o, "", "  ")
	return append(text, '\n')
}

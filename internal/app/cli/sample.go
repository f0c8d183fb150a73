package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kurumi-mcmc/kurumi/batch"
	"github.com/kurumi-mcmc/kurumi/internal/app/stanfit"
	"github.com/kurumi-mcmc/kurumi/stan"
)

const manyDataSets = "several data files or a folder"

type sampleFlags struct {
	runFlags
	includes []string
}

// NewSample returns the sample command. If remote is not nil, every fit is a batch that it runs.
func NewSample(remote Runner) *cobra.Command {
	flags := sampleFlags{runFlags: runFlags{remote: remote}}
	cmd := &cobra.Command{
		Use:   "sample PROGRAM.stan [DATA.json...]",
		Short: "Fit a Stan program to its data, and check it",
		Long: `Fit a Stan program, and print the estimates and findings of its parameters, transformed
parameters and generated quantities. No C++ compiler is needed.
DATA is in CmdStan's JSON format, in a file or, as -, on standard input.

With several data files, or a folder of them, each gets a fit of its own. --out is then a
folder with a stored fit for each, and the same command again skips those that are finished.`,
		Example: `  kurumi sample model.stan data.json
  kurumi sample model.stan data.json --out fit.zarr --include lib
  kurumi sample model.stan stores/ --out fits`,
		Args: Arguments(1, math.MaxInt, "a Stan program and any data, as in model.stan data.json"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1:]) },
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringArrayVarP(&flags.includes, "include", "I", nil, "`folder` for #include to search, beside the program's own; may be repeated")
	flags.addTo(cmd, manyDataSets)
	return cmd
}

func (flags sampleFlags) run(cmd *cobra.Command, path string, dataPaths []string) error {
	isBatch := len(dataPaths) > 1 || len(dataPaths) == 1 && isFolder(dataPaths[0])
	if err := flags.check(cmd, isBatch, manyDataSets); err != nil {
		return err
	}
	if strings.HasSuffix(path, ".json") {
		return usageError(cmd, "the program comes before the data")
	}
	for _, folder := range flags.includes {
		if !isFolder(folder) {
			return fmt.Errorf("--include is %s, which is not a folder", folder)
		}
	}
	loaded, err := stan.Load(path, stan.Include(flags.includes...))
	if err != nil {
		return err
	}
	if isBatch {
		files, err := dataFiles(dataPaths)
		if err != nil {
			return err
		}
		return flags.fitEach(cmd, BatchModel{Program: loaded}, batch.Files(files...))
	}
	var (
		source string
		data   map[string]any
	)
	if len(dataPaths) == 1 {
		source = sourceName(dataPaths[0])
		data, err = readData(cmd, dataPaths[0])
		if err != nil {
			return err
		}
	}
	about, err := stanfit.New(stanfit.ProgramOf(loaded), source, data, flags.sampler.Seed)
	if err != nil {
		return err
	}
	return flags.fitOne(cmd, program{about})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readData reads the file at path, where "-" is standard input.
func readData(cmd *cobra.Command, path string) (map[string]any, error) {
	if path != "-" {
		return stan.ReadData(path)
	}
	text, err := io.ReadAll(cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	return stan.ParseData(sourceName(path), text)
}

// dataFiles replaces each folder by its JSON files.
func dataFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".json") && name[0] != '.' {
				files = append(files, filepath.Join(path, name))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s has no .json files", path)
		}
	}
	return files, nil
}

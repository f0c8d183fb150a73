package stanfit

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/kurumi-mcmc/kurumi/internal/stan/data"
	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/stan"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// ErrNoProgram marks a store that is not a Stan program's fit.
var ErrNoProgram = errors.New("the store has no Stan program")

const (
	attribute = "stan"
	dataFile  = "stan-data.json"
)

// A Fit is a program on one data set.
type Fit struct {
	Program *Program `json:"program"`
	// Source names the data. It is empty if there are none.
	Source string `json:"source"`
	// Seed fixes the draws of the transformed data.
	Seed uint64 `json:"seed,string"`
	// Sum is a checksum of the program and the data.
	Sum string `json:"sum"`

	// A fit has either its data, as values and as JSON, or the store that it came from.
	data  map[string]any
	text  []byte
	store *store.Store
}

// New describes a fit. It keeps only the variables that the program declares.
func New(program *Program, source string, given map[string]any, seed uint64) (*Fit, error) {
	declared, err := program.declared(given)
	if err != nil {
		return nil, err
	}
	text, err := data.Format(declared)
	if err != nil {
		return nil, fmt.Errorf("%w, but Stan's data are numbers", err)
	}
	f := &Fit{Program: program, Source: source, Seed: seed, data: declared, text: text}
	f.Sum = f.sum(text)
	return f, nil
}

// sum needs the program to have been parsed.
func (f *Fit) sum(text []byte) string {
	return fmt.Sprintf("%.8x%.8x", sha256.Sum256([]byte(f.Program.parsed.Source())), sha256.Sum256(text))
}

// Of returns the fit that a store keeps, or an error that matches [ErrNoProgram].
func Of(s *store.Store) (*Fit, error) {
	text, ok := s.Attributes()[attribute]
	if !ok {
		return nil, ErrNoProgram
	}
	f := &Fit{store: s}
	// A Go program may have used the attribute for something else.
	if json.Unmarshal([]byte(text), f) != nil || f.Program == nil {
		return nil, ErrNoProgram
	}
	return f, nil
}

// Attributes returns the text for a new store to keep, for [Of].
func (f *Fit) Attributes() (map[string]string, error) {
	text, err := json.Marshal(f)
	return map[string]string{attribute: string(text)}, err
}

// AddTo makes a new store keep the fit and its data.
func (f *Fit) AddTo(contents *store.Options) (err error) {
	contents.Attributes, err = f.Attributes()
	contents.Files = map[string][]byte{dataFile: f.text}
	return err
}

// SaveData adds the data to a store that was made without them.
func (f *Fit) SaveData(s *store.Store) error { return drawstore.Attach(s.Path(), dataFile, f.text) }

// DataBytes returns the size of the data as JSON, or 0 for a stored fit.
func (f *Fit) DataBytes() int { return len(f.text) }

// Data returns the variables of the data block.
func (f *Fit) Data() (map[string]any, error) {
	if f.store == nil {
		return f.data, nil
	}
	if err := f.Program.parse(); err != nil {
		return nil, err
	}
	text, err := f.store.File(dataFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s lacks the data that it was fitted to; fit it again", f.store.Path())
	case err != nil:
		return nil, err
	case f.sum(text) != f.Sum:
		return nil, fmt.Errorf("%w: %s in %s", store.ErrCorrupt, dataFile, f.store.Path())
	}
	return data.Parse(text)
}

// Model builds the model, whose print statements write to out.
func (f *Fit) Model(out io.Writer) (*model.Model, error) {
	values, err := f.Data()
	if err != nil {
		return nil, err
	}
	return f.Program.model(values, stan.Seed(f.Seed), stan.Print(out))
}

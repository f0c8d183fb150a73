package suite

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"gonum.org/v1/gonum/mat"
)

// Data holds a case's numbers by name: each a float64, []float64 or [][]float64.
type Data map[string]any

// ErrNeedsPosteriorDB is returned for a case whose data were not given.
var ErrNeedsPosteriorDB = errors.New("its data are in posteriordb, and no folder was given")

// Load makes the case's data, or reads them from a clone of posteriordb.
func (c Case) Load(posteriordb string) (Data, error) {
	if c.generate != nil {
		return c.generate(), nil
	}
	if posteriordb == "" {
		return nil, fmt.Errorf("%s: %w", c.Name, ErrNeedsPosteriorDB)
	}
	data, err := readZipped(filepath.Join(posteriordb, "posterior_database", "data", "data"), c.dataset+".json")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	return data, nil
}

func readZipped(folder, name string) (Data, error) {
	archive, err := zip.OpenReader(filepath.Join(folder, name+".zip"))
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	text, err := fs.ReadFile(archive, name)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, err
	}
	data := Data{}
	for key, field := range fields {
		if !decode[float64](data, key, field) && !decode[[]float64](data, key, field) && !decode[[][]float64](data, key, field) {
			return nil, fmt.Errorf("%s: %q is not a number, vector or matrix", name, key)
		}
	}
	return data, nil
}

func decode[T any](data Data, key string, field []byte) bool {
	var value T
	err := json.Unmarshal(field, &value)
	data[key] = value
	return err == nil
}

func (d Data) number(key string) float64 { return d[key].(float64) }

func (d Data) size(key string) int { return int(d.number(key)) }

func (d Data) vector(key string) []float64 { return d[key].([]float64) }

func (d Data) matrix(key string) *mat.Dense {
	rows := d[key].([][]float64)
	m := mat.NewDense(len(rows), len(rows[0]), nil)
	for i, row := range rows {
		m.SetRow(i, row)
	}
	return m
}

// index converts from Stan's counting, which starts at 1.
func (d Data) index(key string) []int {
	index := make([]int, len(d.vector(key)))
	for i, v := range d.vector(key) {
		index[i] = int(v) - 1
	}
	return index
}

func numbered(count int) []string {
	labels := make([]string, count)
	for i := range labels {
		labels[i] = fmt.Sprint(i)
	}
	return labels
}

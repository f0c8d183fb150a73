package drawstore

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// formatVersion is the newest version of the format. A record is marked with the
// oldest that can hold it, so that older programs read all that they can.
const formatVersion = 2

func versionOf(record any) int {
	switch r := record.(type) {
	case header:
		if r.PlainNames {
			return 2
		}
	case layoutRecord:
		if len(r.Integers)+len(r.Derived) > 0 {
			return 2
		}
	}
	return 1
}

// The store's own records, which Zarr readers ignore.
const (
	recordsFolder = ".kurumi"
	headerFile    = "store.json"
	layoutFile    = "layout.json"

	maxRecordBytes = 256 << 20
)

func manifestFile(chain int) string { return "chain-" + strconv.Itoa(chain) }

// header describes what belongs to the store as a whole.
type header struct {
	Attributes map[string]string `json:"attributes"`
	naming
	Observed []dataRecord `json:"observed_data"`
	Constant []dataRecord `json:"constant_data"`
}

type dataRecord struct {
	variableRecord
	Integer  bool   `json:"integer"`
	Checksum uint32 `json:"crc32c"`
}

// layoutRecord describes a group of draws.
type layoutRecord struct {
	Variables  []variableRecord `json:"variables"`
	Priors     []priorRecord    `json:"priors"`
	HasStats   bool             `json:"has_stats"`
	Chains     int              `json:"chains"`
	BlockDraws int              `json:"block_draws"`
	// Integers has the places of the variables that are stored as int64.
	Integers []int `json:"integers,omitempty"`
	// Derived has the places of those that Zarr readers find in a group apart.
	Derived []int `json:"derived,omitempty"`
}

type variableRecord struct {
	Name     string      `json:"name"`
	Role     trace.Role  `json:"role"`
	Dims     []dimRecord `json:"dims"`
	Angle    bool        `json:"angle,omitempty"`
	MayBeNaN bool        `json:"may_be_nan,omitempty"`
}

type dimRecord struct {
	Name    string   `json:"name"`
	Size    int      `json:"size"`
	Labels  []string `json:"labels"`
	FromOne bool     `json:"from_one,omitempty"`
}

type priorRecord struct {
	Name string     `json:"name"`
	SD   []*float64 `json:"sd"` // null where it is not finite

	Family     string    `json:"family,omitempty"`
	Location   []float64 `json:"location,omitempty"`
	NonCentred bool      `json:"non_centred,omitempty"`
}

// manifest says what one chain has committed. Its checkpoint follows it in the file.
type manifest struct {
	Draws  int        `json:"draws"`
	Wanted int        `json:"wanted"`
	Work   workRecord `json:"work"`
	// Checksums has four bytes for each band of each block.
	Checksums     []byte `json:"crc32c"`
	Note          []byte `json:"note"`
	StateChecksum uint32 `json:"state_crc32c"`
}

type workRecord struct {
	WarmupIterations  int `json:"warmup_iterations"`
	WarmupGradients   int `json:"warmup_gradients"`
	SamplingGradients int `json:"sampling_gradients"`
	Restarts          int `json:"restarts"`
}

// envelope is the first line of every record's file.
type envelope struct {
	Version  int             `json:"version"`
	File     string          `json:"file"` // so that no record passes for another
	Checksum uint32          `json:"crc32c"`
	Record   json.RawMessage `json:"record"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(content []byte) uint32 { return crc32.Checksum(content, castagnoli) }

// marshal is for this package's own types, which JSON can always hold.
func marshal(v any) []byte {
	text, _ := json.Marshal(v)
	return text
}

func seal(file string, record any) []byte {
	text := marshal(record)
	return append(marshal(envelope{versionOf(record), file, checksum(text), text}), '\n')
}

// readRecord checks and decodes a record. If rest is not nil, it gets whatever
// follows the record in the file.
func readRecord(path string, record any, rest *[]byte) error {
	f, size, err := durable.Open(path)
	if err != nil {
		return needed(path, err)
	}
	defer f.Close()
	line, err := bufio.NewReader(io.LimitReader(f, maxRecordBytes)).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var e envelope
	err = json.Unmarshal(line, &e)
	if e.Version > formatVersion {
		return fmt.Errorf("%s has format version %d, and this Kurumi reads up to version %d; use a newer Kurumi", path, e.Version, formatVersion)
	}
	if err != nil || e.Version < 1 || e.File != filepath.Base(path) || checksum(e.Record) != e.Checksum || json.Unmarshal(e.Record, record) != nil {
		return damaged(path, "has been cut short or altered")
	}
	if rest == nil {
		return nil
	}
	if err := fitsMemory(path, float64(size)); err != nil {
		return err
	}
	*rest = make([]byte, size-int64(len(line)))
	_, err = f.ReadAt(*rest, int64(len(line)))
	return err
}

func recordOf(v trace.Variable) variableRecord {
	r := variableRecord{Name: v.Name, Role: v.Role, Angle: v.Angle, MayBeNaN: v.MayBeNaN}
	for _, d := range v.Dims {
		r.Dims = append(r.Dims, dimRecord{d.Name, d.Size, slices.Clone(d.Labels), d.FromOne})
	}
	return r
}

func (r variableRecord) variable() trace.Variable {
	v := trace.Variable{Name: r.Name, Role: r.Role, Angle: r.Angle, MayBeNaN: r.MayBeNaN}
	for _, d := range r.Dims {
		v.Dims = append(v.Dims, trace.Dim{Name: d.Name, Size: d.Size, Labels: slices.Clone(d.Labels), FromOne: d.FromOne})
	}
	return v
}

// check refuses what JSON or NumPy could not hold.
func (r variableRecord) check() error {
	const maxRank = 30
	if len(r.Dims) > maxRank {
		return fmt.Errorf("%q has %d dimensions, and the limit is %d", r.Name, len(r.Dims), maxRank)
	}
	texts := []string{r.Name}
	for _, d := range r.Dims {
		texts = append(append(texts, d.Name), d.Labels...)
	}
	return needUTF8(texts...)
}

func needUTF8(texts ...string) error {
	for _, s := range texts {
		if !utf8.ValidString(s) {
			return fmt.Errorf("%q is not valid UTF-8, which names, labels and attributes must be", s)
		}
	}
	return nil
}

func priorRecordOf(p trace.Prior) priorRecord {
	r := priorRecord{Name: p.Name, Family: p.Family, Location: slices.Clone(p.Location), NonCentred: p.NonCentred}
	if !vec.AllFinite(p.Location) { // JSON cannot hold it, so the prior goes undescribed
		r = priorRecord{Name: p.Name}
	}
	for _, sd := range p.SD {
		if r.SD = append(r.SD, nil); vec.Finite(sd) {
			r.SD[len(r.SD)-1] = &sd
		}
	}
	return r
}

func (r priorRecord) prior() trace.Prior {
	p := trace.Prior{Name: r.Name, Family: r.Family, Location: slices.Clone(r.Location), NonCentred: r.NonCentred}
	for _, sd := range r.SD {
		if p.SD = append(p.SD, math.NaN()); sd != nil {
			p.SD[len(p.SD)-1] = *sd
		}
	}
	return p
}

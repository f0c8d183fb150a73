package zarr

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/memory"
)

// MaxMetadataBytes bounds a file of metadata that is read.
const MaxMetadataBytes = 16 << 20

const (
	maxChunks = 1 << 20
	maxRank   = 32
	// bytesPerElement covers a number, or a string's header, and its copy in a chunk.
	bytesPerElement = 24
)

// Reader reads an array that any program wrote. One of version 3 is described as version 2 would.
type Reader struct {
	Array
	// Dimensions has xarray's name for each dimension, or empty strings.
	Dimensions []string
	attributes attributes
	folder     string
	keyPrefix  string // of each chunk's name
	axes       []int  // the stored axis of each that is shown
	decompress func(compressed io.Reader, limit int64) (io.ReadCloser, error)
}

// attributes are those that say what xarray's numbers mean.
type attributes struct {
	Dimensions []string `json:"_ARRAY_DIMENSIONS"`
	Units      any      `json:"units"`
	Calendar   any      `json:"calendar"`
	Type       any      `json:"dtype"`
	Scale      any      `json:"scale_factor"`
	Offset     any      `json:"add_offset"`
}

// A Decompressor undoes the codec of its name. Its output is read only up to limit bytes.
type Decompressor struct {
	Name string
	Open func(compressed io.Reader, limit int64) (io.ReadCloser, error)
}

var standard = []Decompressor{
	{"gzip", func(r io.Reader, _ int64) (io.ReadCloser, error) { return gzip.NewReader(r) }},
	{"zlib", func(r io.Reader, _ int64) (io.ReadCloser, error) { return zlib.NewReader(r) }},
}

// Open reads an array's metadata. It refuses one that is too large for memory,
// or that needs a compressor other than zlib, gzip and those given.
func Open(folder string, more ...Decompressor) (*Reader, error) {
	r := &Reader{folder: folder}
	err := r.readVersion3()
	if errors.Is(err, fs.ErrNotExist) {
		err = r.readVersion2()
	}
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(r.findCodecs(slices.Concat(standard, more)), r.check()); err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	r.Dimensions = make([]string, len(r.Shape))
	copy(r.Dimensions, r.attributes.Dimensions)
	for k := range r.Shape {
		r.axes = append(r.axes, k)
	}
	return r, nil
}

// Lead reads the array as if these were its first dimensions, and reports whether it has them.
// Arithmetic in xarray can leave them anywhere.
func (r *Reader) Lead(dimensions ...string) bool {
	for to, name := range dimensions {
		from := slices.Index(r.Dimensions, name)
		if from < 0 {
			return false
		}
		r.Dimensions, r.axes = moved(r.Dimensions, from, to), moved(r.axes, from, to)
	}
	return true
}

func moved[T any](list []T, from, to int) []T {
	item := list[from]
	return slices.Insert(slices.Delete(list, from, from+1), to, item)
}

// Sizes returns the size of each of the Dimensions.
func (r *Reader) Sizes() []int {
	sizes := make([]int, len(r.axes))
	for k, axis := range r.axes {
		sizes[k] = r.Shape[axis]
	}
	return sizes
}

func (r *Reader) readVersion2() error {
	if err := readJSON(filepath.Join(r.folder, ArrayFile), &r.Array); err != nil {
		return err
	}
	if err := readJSON(filepath.Join(r.folder, AttributesFile), &r.attributes); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

var stringOrPythonNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// StrictJSON quotes the numbers that Python's JSON has, and the standard lacks.
func StrictJSON(text []byte) []byte {
	return stringOrPythonNumber.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return strconv.AppendQuote(nil, string(token))
	})
}

func readJSON(path string, into any) error {
	text, err := durable.Read(path, MaxMetadataBytes)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(StrictJSON(text), into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// A CodecError names a codec that cannot be read. It matches [errors.ErrUnsupported].
type CodecError struct{ Name string }

func (e CodecError) Error() string { return fmt.Sprintf("the codec %q is not supported", e.Name) }

func (CodecError) Unwrap() error { return errors.ErrUnsupported }

func (r *Reader) findCodecs(known []Decompressor) error {
	for _, filter := range r.Filters {
		if filter.ID != textCodec || r.Type != Text {
			return CodecError{filter.ID}
		}
	}
	if r.attributes.Scale != nil || r.attributes.Offset != nil {
		return CodecError{"scale_factor and add_offset"}
	}
	if r.Compressor == nil {
		return nil
	}
	at := slices.IndexFunc(known, func(d Decompressor) bool { return d.Name == r.Compressor.ID })
	if at < 0 {
		return CodecError{r.Compressor.ID}
	}
	r.decompress = known[at].Open
	return nil
}

func (a *Array) check() error {
	if a.Format != 2 && a.Format != 3 || len(a.Chunks) != len(a.Shape) || len(a.Shape) > maxRank || a.Order != "C" && a.Order != "F" {
		return errors.New("this is not the metadata of a Zarr array")
	}
	elements, inChunk, chunks := 1.0, 1.0, 1.0
	for k, size := range a.Shape {
		if size < 0 || a.Chunks[k] < 1 {
			return fmt.Errorf("the shape %v in chunks of %v is impossible", a.Shape, a.Chunks)
		}
		elements, inChunk = elements*float64(max(1, size)), inChunk*float64(a.Chunks[k])
		chunks *= math.Ceil(float64(size) / float64(a.Chunks[k]))
	}
	if err := memory.Check(bytesPerElement * max(elements, inChunk)); err != nil {
		return fmt.Errorf("the shape %v in chunks of %v is too large: %w", a.Shape, a.Chunks, err)
	}
	if chunks > maxChunks {
		return fmt.Errorf("the array has %.0f chunks, and the limit is %d", chunks, maxChunks)
	}
	return nil
}

// Numbers returns the elements in row-major order.
func (r *Reader) Numbers() ([]float64, error) {
	size := r.Type.Size()
	if size == 0 {
		return nil, fmt.Errorf("%s: the type %q: %w", r.folder, r.Type, errors.ErrUnsupported)
	}
	return assemble(r, size, r.fillNumber(), func(dst []float64, chunk []byte) bool {
		if len(chunk) != size*len(dst) {
			return false
		}
		r.Type.Decode(dst, chunk)
		return true
	})
}

// fillNumber returns the value of a chunk that is left out, or nil if none may be.
func (r *Reader) fillNumber() *float64 {
	switch fill := r.Fill.(type) {
	case float64:
		return &fill
	case bool:
		if fill {
			return new(1.0)
		}
		return new(0.0)
	case string: // NaN or an infinity
		if v, err := strconv.ParseFloat(fill, 64); err == nil {
			return &v
		}
	case nil:
		if r.Type[1] != 'f' {
			return new(0.0)
		}
	}
	return nil
}

// Texts is like [Reader.Numbers] for strings. It writes numbers as text.
func (r *Reader) Texts() ([]string, error) {
	const longestText = 1 << 12
	var fill *string
	if text, ok := r.Fill.(string); ok {
		fill = &text
	}
	if r.Type == Text {
		return assemble(r, longestText, fill, decodeText)
	}
	if digits, ok := strings.CutPrefix(string(r.Type), "<U"); ok {
		if width, err := strconv.Atoi(digits); err == nil && width > 0 && width <= longestText/4 {
			return assemble(r, 4*width, fill, func(dst []string, chunk []byte) bool { return decodeUTF32(dst, chunk, width) })
		}
	}
	if r.Type == Int { // A float64 would round a time in nanoseconds.
		if number := r.fillNumber(); number != nil {
			fill = new(strconv.FormatFloat(*number, 'f', 0, 64))
		}
		return assemble(r, 8, fill, decodeIntegers)
	}
	numbers, err := r.Numbers()
	texts := make([]string, len(numbers))
	for i, v := range numbers {
		texts[i] = strconv.FormatFloat(v, 'f', -1, 64)
		if r.Type == "<f4" {
			texts[i] = strconv.FormatFloat(v, 'f', -1, 32)
		}
	}
	return texts, err
}

func decodeIntegers(dst []string, chunk []byte) bool {
	if len(chunk) != 8*len(dst) {
		return false
	}
	for i := range dst {
		dst[i] = strconv.FormatInt(int64(binary.LittleEndian.Uint64(chunk[8*i:])), 10)
	}
	return true
}

func decodeText(dst []string, chunk []byte) bool {
	if len(chunk) < 4 || int64(binary.LittleEndian.Uint32(chunk)) != int64(len(dst)) {
		return false
	}
	chunk = chunk[4:]
	for i := range dst {
		if len(chunk) < 4 || int64(binary.LittleEndian.Uint32(chunk)) > int64(len(chunk)-4) {
			return false
		}
		end := 4 + int(binary.LittleEndian.Uint32(chunk))
		dst[i], chunk = string(chunk[4:end]), chunk[end:]
	}
	return len(chunk) == 0
}

func decodeUTF32(dst []string, chunk []byte, width int) bool {
	if len(chunk) != 4*width*len(dst) {
		return false
	}
	runes := make([]rune, width)
	for i := range dst {
		for k := range runes {
			runes[k] = rune(binary.LittleEndian.Uint32(chunk[4*(i*width+k):]))
		}
		dst[i] = strings.TrimRight(string(runes), "\x00")
	}
	return true
}

// assemble decodes every chunk, of at most itemBytes an element, into its place.
// Zarr leaves out a chunk that holds only the fill value, if there is one.
func assemble[T any](r *Reader, itemBytes int, fill *T, decode func(dst []T, chunk []byte) bool) ([]T, error) {
	grid := make([]int, len(r.Shape))
	for k, size := range r.Shape {
		grid[k] = (size + r.Chunks[k] - 1) / r.Chunks[k]
	}
	values, inChunk := make([]T, product(r.Shape)), make([]T, product(r.Chunks))
	if fill != nil {
		for i := range values {
			values[i] = *fill
		}
	}
	limit := min(int64(len(inChunk)+1)*int64(itemBytes), memory.Limit())
	chunk := make([]int, len(grid))
	for range product(grid) {
		name := r.keyPrefix + ChunkName(len(chunk), chunk...)
		if r.Separator == "/" {
			name = strings.ReplaceAll(name, ".", "/")
		}
		path := filepath.Join(r.folder, name)
		switch content, err := r.readChunk(path, limit); {
		case errors.Is(err, fs.ErrNotExist) && fill != nil:
		case err != nil:
			return nil, fmt.Errorf("chunk %s: %w", path, err)
		case !decode(inChunk, content):
			return nil, fmt.Errorf("chunk %s does not hold %d elements", path, len(inChunk))
		default:
			place(values, inChunk, r, chunk)
		}
		advance(chunk, grid, false)
	}
	return values, nil
}

func (r *Reader) readChunk(path string, limit int64) ([]byte, error) {
	content, err := durable.Read(path, 2*limit+1024) // Compression can add a little.
	if err != nil || r.decompress == nil {
		return content, err
	}
	plain, err := r.decompress(bytes.NewReader(content), limit)
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	return io.ReadAll(io.LimitReader(plain, limit))
}

// place copies a chunk's elements, but for those past the array's edge.
func place[T any](values, inChunk []T, r *Reader, chunk []int) {
	index := make([]int, len(chunk))
	for _, v := range inChunk {
		at, inside := 0, true
		for _, k := range r.axes {
			i, size := chunk[k]*r.Chunks[k]+index[k], r.Shape[k]
			at, inside = at*size+i, inside && i < size
		}
		if inside {
			values[at] = v
		}
		advance(index, r.Chunks, r.Order == "F")
	}
}

// advance steps to the next index within a shape.
func advance(index, shape []int, firstFastest bool) {
	for k := range index {
		if !firstFastest {
			k = len(index) - 1 - k
		}
		if index[k]++; index[k] < shape[k] {
			return
		}
		index[k] = 0
	}
}

func product(sizes []int) int {
	total := 1
	for _, size := range sizes {
		total *= size
	}
	return total
}

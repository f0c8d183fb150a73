package zarr

import (
	"bytes"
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

// Reader reads an array that any program wrote.
type Reader struct {
	Array
	// Dimensions has xarray's name for each dimension, or empty strings.
	Dimensions []string
	folder     string
}

// Open reads an array's metadata. It refuses one that is too large for memory,
// or that needs a codec other than zlib and gzip.
func Open(folder string) (*Reader, error) {
	r := &Reader{folder: folder}
	if err := readJSON(filepath.Join(folder, ArrayFile), &r.Array); errors.Is(err, fs.ErrNotExist) {
		return nil, refuseVersion3(folder, err)
	} else if err != nil {
		return nil, err
	}
	if err := r.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	var attributes struct {
		Dimensions []string `json:"_ARRAY_DIMENSIONS"`
	}
	if err := readJSON(filepath.Join(folder, AttributesFile), &attributes); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r.Dimensions = make([]string, len(r.Shape))
	copy(r.Dimensions, attributes.Dimensions)
	return r, nil
}

func readJSON(path string, into any) error {
	text, err := durable.Read(path, MaxMetadataBytes)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func refuseVersion3(folder string, otherwise error) error {
	var array struct{ Codecs []struct{ Name string } }
	if readJSON(filepath.Join(folder, "zarr.json"), &array) != nil {
		return otherwise
	}
	var names []string
	for _, codec := range array.Codecs {
		names = append(names, codec.Name)
	}
	return fmt.Errorf("%s: Zarr version 3 with the codecs %q: %w", folder, names, errors.ErrUnsupported)
}

func (a *Array) check() error {
	codecs := slices.Clone(a.Filters)
	if a.Compressor != nil && a.Compressor.ID != "zlib" && a.Compressor.ID != "gzip" {
		codecs = append(codecs, *a.Compressor)
	}
	for _, codec := range codecs {
		if codec.ID != textCodec || a.Type != Text {
			return fmt.Errorf("the codec %q: %w", codec.ID, errors.ErrUnsupported)
		}
	}
	if a.Format != 2 || len(a.Chunks) != len(a.Shape) || len(a.Shape) > maxRank || a.Order != "C" && a.Order != "F" {
		return errors.New("this is not the metadata of a Zarr version 2 array")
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

// Numbers returns the elements in row-major order. Zarr leaves out a chunk that
// holds only the fill value; unless that is zero, a missing chunk is an error.
func (r *Reader) Numbers() ([]float64, error) {
	size := r.Type.Size()
	if size == 0 {
		return nil, fmt.Errorf("%s: the type %q: %w", r.folder, r.Type, errors.ErrUnsupported)
	}
	zeroFill := r.Fill == 0.0 || r.Fill == false || r.Fill == nil && r.Type[1] != 'f'
	return assemble(r, size, zeroFill, func(dst []float64, chunk []byte) bool {
		if len(chunk) != size*len(dst) {
			return false
		}
		r.Type.Decode(dst, chunk)
		return true
	})
}

// Texts is like [Reader.Numbers] for strings. It writes numbers as text.
func (r *Reader) Texts() ([]string, error) {
	const longestText = 1 << 12
	if r.Type == Text {
		return assemble(r, longestText, false, decodeText)
	}
	if digits, ok := strings.CutPrefix(string(r.Type), "<U"); ok {
		if width, err := strconv.Atoi(digits); err == nil && width > 0 && 4*width <= longestText {
			return assemble(r, 4*width, false, func(dst []string, chunk []byte) bool { return decodeUTF32(dst, chunk, width) })
		}
	}
	numbers, err := r.Numbers()
	texts := make([]string, len(numbers))
	for i, v := range numbers {
		texts[i] = strconv.FormatFloat(v, 'f', -1, 64)
	}
	return texts, err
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
func assemble[T any](r *Reader, itemBytes int, zeroFill bool, decode func(dst []T, chunk []byte) bool) ([]T, error) {
	grid := make([]int, len(r.Shape))
	for k, size := range r.Shape {
		grid[k] = (size + r.Chunks[k] - 1) / r.Chunks[k]
	}
	values, inChunk := make([]T, product(r.Shape)), make([]T, product(r.Chunks))
	limit := min(int64(len(inChunk)+1)*int64(itemBytes), memory.Limit())
	chunk := make([]int, len(grid))
	for range product(grid) {
		name := ChunkName(len(chunk), chunk...)
		if r.Separator == "/" {
			name = strings.ReplaceAll(name, ".", "/")
		}
		path := filepath.Join(r.folder, name)
		switch content, err := r.readChunk(path, limit); {
		case errors.Is(err, fs.ErrNotExist) && zeroFill:
		case err != nil:
			return nil, fmt.Errorf("chunk %s: %w", path, err)
		case !decode(inChunk, content):
			return nil, fmt.Errorf("chunk %s does not hold %d elements", path, len(inChunk))
		default:
			place(values, inChunk, &r.Array, chunk)
		}
		advance(chunk, grid, false)
	}
	return values, nil
}

func (r *Reader) readChunk(path string, limit int64) ([]byte, error) {
	content, err := durable.Read(path, 2*limit+1024) // Compression can add a little.
	if err != nil || r.Compressor == nil {
		return content, err
	}
	var plain io.Reader
	if r.Compressor.ID == "gzip" {
		plain, err = gzip.NewReader(bytes.NewReader(content))
	} else {
		plain, err = zlib.NewReader(bytes.NewReader(content))
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(plain, limit))
}

// place copies a chunk's elements, but for those past the array's edge.
func place[T any](values, inChunk []T, a *Array, chunk []int) {
	index := make([]int, len(chunk))
	for _, v := range inChunk {
		at, inside := 0, true
		for k, size := range a.Shape {
			i := chunk[k]*a.Chunks[k] + index[k]
			at, inside = at*size+i, inside && i < size
		}
		if inside {
			values[at] = v
		}
		advance(index, a.Chunks, a.Order == "F")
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

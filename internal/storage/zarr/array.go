package zarr

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
)

// The files that hold metadata.
const (
	ArrayFile        = ".zarray"
	GroupFile        = ".zgroup"
	AttributesFile   = ".zattrs"
	ConsolidatedFile = ".zmetadata"
)

// DimensionsAttribute is where xarray looks for the names of an array's dimensions.
const DimensionsAttribute = "_ARRAY_DIMENSIONS"

// Type is the type of an array's elements, in NumPy's notation.
type Type string

// The types that are written.
const (
	Float Type = "<f8"
	Int   Type = "<i8"
	Bool  Type = "|b1"
	Text  Type = "|O"
)

// Codec names a compressor or a filter.
type Codec struct {
	ID string `json:"id"`
}

const textCodec = "vlen-utf8"

// Array is the content of an [ArrayFile].
type Array struct {
	Format     int     `json:"zarr_format"`
	Shape      []int   `json:"shape"`
	Chunks     []int   `json:"chunks"`
	Type       Type    `json:"dtype"`
	Order      string  `json:"order"`
	Fill       any     `json:"fill_value"`
	Compressor *Codec  `json:"compressor"`
	Filters    []Codec `json:"filters"`
	Separator  string  `json:"dimension_separator,omitempty"`
}

// NewArray describes an uncompressed array in row-major order.
func NewArray(t Type, shape, chunks []int) Array {
	a := Array{Format: 2, Shape: append([]int{}, shape...), Chunks: []int{}, Type: t, Order: "C"}
	for _, size := range chunks {
		a.Chunks = append(a.Chunks, max(1, size))
	}
	// Other types have no fill value, since xarray reads that value as missing.
	switch t {
	case Float:
		a.Fill = "NaN"
	case Text:
		a.Filters = []Codec{{textCodec}}
	}
	return a
}

// ChunkName names the chunk of an array of the given rank whose indices start
// with the ones given, and are otherwise 0.
func ChunkName(rank int, indices ...int) string {
	parts := make([]string, max(1, rank))
	for i := range parts {
		if parts[i] = "0"; i < len(indices) {
			parts[i] = strconv.Itoa(indices[i])
		}
	}
	return strings.Join(parts, ".")
}

// Size returns the bytes in an element, or 0 if t is no type of number that can
// be read.
func (t Type) Size() int {
	switch t {
	case Float, Int, "<u8":
		return 8
	case "<f4", "<i4", "<u4":
		return 4
	case "<i2", "<u2":
		return 2
	case Bool, "|i1", "|u1":
		return 1
	}
	return 0
}

// Put encodes a [Float], [Int] or [Bool] at the start of dst.
func (t Type) Put(dst []byte, v float64) {
	switch t {
	case Float:
		binary.LittleEndian.PutUint64(dst, math.Float64bits(v))
	case Int:
		binary.LittleEndian.PutUint64(dst, uint64(int64(v)))
	default:
		dst[0] = byte(v)
	}
}

// Get decodes the number at the start of src.
func (t Type) Get(src []byte) float64 {
	switch t {
	case Float:
		return math.Float64frombits(binary.LittleEndian.Uint64(src))
	case Int:
		return float64(int64(binary.LittleEndian.Uint64(src)))
	case "<f4":
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(src)))
	case "<i4":
		return float64(int32(binary.LittleEndian.Uint32(src)))
	case "<i2":
		return float64(int16(binary.LittleEndian.Uint16(src)))
	case "<u8":
		return float64(binary.LittleEndian.Uint64(src))
	case "<u4":
		return float64(binary.LittleEndian.Uint32(src))
	case "<u2":
		return float64(binary.LittleEndian.Uint16(src))
	case "|u1":
		return float64(src[0])
	}
	return float64(int8(src[0]))
}

// Encode returns the chunk that holds values.
func (t Type) Encode(values []float64) []byte {
	size := t.Size()
	chunk := make([]byte, size*len(values))
	for i, v := range values {
		t.Put(chunk[i*size:], v)
	}
	return chunk
}

// Decode fills dst with the numbers at the start of src.
func (t Type) Decode(dst []float64, src []byte) {
	if t == Float { // The usual case gets a loop without a switch.
		for i := range dst {
			dst[i] = math.Float64frombits(binary.LittleEndian.Uint64(src[8*i:]))
		}
		return
	}
	size := t.Size()
	for i := range dst {
		dst[i] = t.Get(src[i*size:])
	}
}

// EncodeText returns the chunk of a [Text] array: a count, and then each string
// after its length.
func EncodeText(texts []string) []byte {
	chunk := binary.LittleEndian.AppendUint32(nil, uint32(len(texts)))
	for _, s := range texts {
		chunk = append(binary.LittleEndian.AppendUint32(chunk, uint32(len(s))), s...)
	}
	return chunk
}

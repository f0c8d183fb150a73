package zarr

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
)

// nodeFile holds all the metadata of an array or a group in version 3.
const nodeFile = "zarr.json"

type arrayVersion3 struct {
	Format       int         `json:"zarr_format"`
	Shape        []int       `json:"shape"`
	Type         extension   `json:"data_type"`
	Grid         extension   `json:"chunk_grid"`
	Keys         extension   `json:"chunk_key_encoding"`
	Fill         any         `json:"fill_value"`
	Codecs       []extension `json:"codecs"`
	Transformers []extension `json:"storage_transformers"`
	Dimensions   []string    `json:"dimension_names"`
	Attributes   attributes  `json:"attributes"`
}

// An extension is a name, or an object with a name and a configuration.
type extension struct {
	Name          string
	Configuration struct {
		ChunkShape  []int `json:"chunk_shape"`
		LengthBytes int   `json:"length_bytes"`
		Separator   string
		Endian      string
		Order       []int
	}
}

func (e *extension) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &e.Name)
	}
	type fields extension
	return json.Unmarshal(text, (*fields)(e))
}

var typesVersion3 = map[string]Type{
	"float64": Float, "float32": "<f4", "bool": Bool, "string": Text,
	"int64": Int, "int32": "<i4", "int16": "<i2", "int8": "|i1",
	"uint64": "<u8", "uint32": "<u4", "uint16": "<u2", "uint8": "|u1",
}

func (r *Reader) readVersion3() error {
	var a arrayVersion3
	if err := readJSON(filepath.Join(r.folder, nodeFile), &a); err != nil {
		return err
	}
	r.Array = Array{Format: a.Format, Shape: a.Shape, Chunks: a.Grid.Configuration.ChunkShape, Order: "C", Fill: a.Fill}
	r.Type = cmp.Or(typesVersion3[a.Type.Name], Type(a.Type.Name))
	if a.Type.Name == "fixed_length_utf32" {
		r.Type = Type("<U" + strconv.Itoa(a.Type.Configuration.LengthBytes/4))
	}
	r.attributes = a.Attributes
	r.attributes.Dimensions = a.Dimensions
	r.Separator = a.Keys.Configuration.Separator
	switch a.Keys.Name {
	case "default":
		r.keyPrefix = "c."
		r.Separator = cmp.Or(r.Separator, "/")
	case "v2":
	default:
		return fmt.Errorf("%s: the chunk key encoding %q: %w", r.folder, a.Keys.Name, errors.ErrUnsupported)
	}
	for _, codec := range slices.Concat(a.Codecs, a.Transformers) {
		r.addCodec(codec)
	}
	return nil
}

// addCodec lists what cannot be read among the filters, where it is then refused by name.
func (r *Reader) addCodec(codec extension) {
	order := slices.Clone(codec.Configuration.Order)
	slices.Reverse(order)
	switch name := codec.Name; {
	case name == "bytes" && codec.Configuration.Endian != "big":
	case name == "transpose" && slices.IsSorted(codec.Configuration.Order):
	case name == "transpose" && slices.IsSorted(order) && r.Order == "C":
		r.Order = "F"
	case name != textCodec && name != "bytes" && name != "transpose" && r.Compressor == nil:
		r.Compressor = &Codec{name}
	default:
		r.Filters = append(r.Filters, Codec{name})
	}
}

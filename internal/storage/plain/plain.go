// Package plain turns plain data into bytes and back, exactly.
//
// It exists for checkpoints. JSON has no NaN, and gob loses the sign of a zero
// and quietly skips fields that have been renamed. Plain data is booleans, whole
// numbers, float64 and strings, in arrays, slices and structs with exported fields.
package plain

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// ErrOtherType is returned for bytes that came from a type with other fields.
var ErrOtherType = errors.New("the data has other fields")

var errMalformed = errors.New("the data is malformed")

// Marshal encodes a value. It fails only if T is not plain data.
func Marshal[T any](value *T) ([]byte, error) {
	v := reflect.ValueOf(value).Elem()
	sum, err := signature(v.Type())
	if err != nil {
		return nil, err
	}
	return encode(word(nil, sum), v), nil
}

// Unmarshal decodes what [Marshal] made of the same type.
func Unmarshal[T any](data []byte, value *T) error {
	v, d := reflect.ValueOf(value).Elem(), decoder{rest: data}
	if sum, err := signature(v.Type()); err != nil {
		return err
	} else if d.word() != sum && !d.failed {
		return ErrOtherType
	}
	if d.decode(v); d.failed || len(d.rest) > 0 {
		return errMalformed
	}
	return nil
}

// signature is a checksum of a type's structure and its fields' names.
func signature(t reflect.Type) (uint64, error) {
	if sum, known := signatures.Load(t); known {
		return sum.(uint64), nil
	}
	var text strings.Builder
	if err := describe(&text, t, 0); err != nil {
		return 0, err
	}
	sum := uint64(crc32.ChecksumIEEE([]byte(text.String())))
	signatures.Store(t, sum)
	return sum, nil
}

// signatures are kept by type, since making one takes longer than encoding a small value.
var signatures sync.Map

func describe(text *strings.Builder, t reflect.Type, depth int) error {
	const deepest = 50 // Only a recursive type gets there.
	text.WriteString(t.Kind().String() + " ")
	switch zero := reflect.Zero(t); {
	case depth > deepest:
	case zero.CanInt(), zero.CanUint(), t.Kind() == reflect.Bool, t.Kind() == reflect.Float64, t.Kind() == reflect.String:
		return nil
	case t.Kind() == reflect.Array:
		fmt.Fprint(text, t.Len())
		return describe(text, t.Elem(), depth+1)
	case t.Kind() == reflect.Slice:
		return describe(text, t.Elem(), depth+1)
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() {
				return fmt.Errorf("plain: the field %s of %v is not exported", field.Name, t)
			}
			text.WriteString(field.Name + " ")
			if err := describe(text, field.Type, depth+1); err != nil {
				return err
			}
		}
		text.WriteString("end ")
		return nil
	}
	return fmt.Errorf("plain: %v is not plain data", t)
}

func word(data []byte, w uint64) []byte { return binary.LittleEndian.AppendUint64(data, w) }

// encode writes each number as eight bytes. A slice starts with its length plus
// one, or with zero if it is nil.
func encode(data []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		if v.Bool() {
			return word(data, 1)
		}
		return word(data, 0)
	case reflect.Float64:
		return word(data, math.Float64bits(v.Float()))
	case reflect.String:
		return append(word(data, uint64(v.Len())), v.String()...)
	case reflect.Struct:
		for i := range v.NumField() {
			data = encode(data, v.Field(i))
		}
		return data
	case reflect.Slice:
		if v.IsNil() {
			return word(data, 0)
		}
		data = word(slices.Grow(data, 8*v.Len()+8), uint64(v.Len())+1)
		if floats, ok := v.Interface().([]float64); ok { // They are nearly all of a large state.
			for _, f := range floats {
				data = word(data, math.Float64bits(f))
			}
			return data
		}
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			data = encode(data, v.Index(i))
		}
		return data
	}
	if v.CanInt() {
		return word(data, uint64(v.Int()))
	}
	return word(data, v.Uint())
}

type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.failed, d.rest = true, nil
		return make([]byte, 8)
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) word() uint64 { return binary.LittleEndian.Uint64(d.take(8)) }

func (d *decoder) decode(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(d.word() != 0)
	case reflect.Float64:
		v.SetFloat(math.Float64frombits(d.word()))
	case reflect.String:
		v.SetString(string(d.take(d.word())))
	case reflect.Struct:
		for i := range v.NumField() {
			d.decode(v.Field(i))
		}
	case reflect.Slice:
		v.SetZero()
		if n := d.word(); n > uint64(len(d.rest))/8+1 {
			d.failed = true
		} else if n > 0 {
			v.Set(reflect.MakeSlice(v.Type(), int(n-1), int(n-1)))
		}
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			d.decode(v.Index(i))
		}
	default:
		if v.CanInt() {
			v.SetInt(int64(d.word()))
		} else {
			v.SetUint(d.word())
		}
	}
}

package jobs

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"os"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	standata "github.com/kurumi-mcmc/kurumi/internal/stan/data"
	"github.com/kurumi-mcmc/kurumi/internal/storage/durable"
	"github.com/kurumi-mcmc/kurumi/internal/storage/plain"
	"github.com/kurumi-mcmc/kurumi/table"
	"github.com/kurumi-mcmc/kurumi/trace/store"
)

// The input file has all of a job's data sets, so that memory holds only those
// in use and any process can read them. Each has its length and checksum before it.
const inputHeader = 8 + 4

// place is where a data set lies in the input file.
type place struct {
	Key    string
	Offset int64
}

type packedData struct {
	Key    string
	Values []packedValue
	Table  string
	// Mistake says why the data set could not be packed. It fails only that fit.
	Mistake string
}

// asJSON, as the Rows of a packedValue, says that its one label is the value in CmdStan's JSON.
// A field of its own would keep workers from reading the jobs of earlier versions.
const asJSON = -1

// packedValue has one slice that is not nil.
type packedValue struct {
	Name          string
	Floats        []float64
	Ints          []int
	Bools         []bool
	Labels        []string
	Matrix        []float64
	Rows, Columns int
}

func present[T any](values []T) []T {
	if values == nil {
		return []T{}
	}
	return values
}

func (p *packedData) pack(data Data) (err error) {
	defer failure.Catch(&err) // as a nil matrix does
	if data.unread != nil {
		return data.unread
	}
	for _, name := range slices.Sorted(maps.Keys(data.Values)) {
		v := packedValue{Name: name}
		switch values := data.Values[name].(type) {
		case []float64:
			v.Floats = present(values)
		case []int:
			v.Ints = present(values)
		case []bool:
			v.Bools = present(values)
		case []string:
			v.Labels = present(values)
		case mat.Matrix:
			if v.Rows, v.Columns = values.Dims(); v.Rows*v.Columns == 0 {
				return fmt.Errorf("the matrix %q is empty", name)
			}
			v.Matrix = mat.DenseCopyOf(values).RawMatrix().Data
		default:
			text, err := standata.Format(map[string]any{name: values})
			if err != nil {
				return fmt.Errorf("%w; give a []float64, []int, []bool, []string or mat.Matrix, or what stan.ReadData gives", err)
			}
			v.Labels, v.Rows = []string{string(text)}, asJSON
		}
		p.Values = append(p.Values, v)
	}
	if data.Table == nil {
		return nil
	}
	encoded, err := data.Table.MarshalBinary()
	p.Table = string(encoded)
	return err
}

func (p *packedData) unpack() (data Data, err error) {
	data.Values = make(map[string]any, len(p.Values))
	for _, v := range p.Values {
		switch {
		case v.Rows == asJSON:
			parsed, err := standata.Parse([]byte(v.Labels[0]))
			if err != nil {
				return data, err
			}
			maps.Copy(data.Values, parsed)
		case v.Floats != nil:
			data.Values[v.Name] = v.Floats
		case v.Ints != nil:
			data.Values[v.Name] = v.Ints
		case v.Bools != nil:
			data.Values[v.Name] = v.Bools
		case v.Labels != nil:
			data.Values[v.Name] = v.Labels
		default:
			data.Values[v.Name] = mat.NewDense(v.Rows, v.Columns, v.Matrix)
		}
	}
	if p.Table != "" {
		data.Table = new(table.Table)
		err = data.Table.UnmarshalBinary([]byte(p.Table))
	}
	return data, err
}

// writeInput goes through the data sets once, and returns their places in that order.
func writeInput(ctx context.Context, path string, sets iter.Seq2[string, Data]) (places []place, err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	defer failure.Catch(&err)
	w, offset := bufio.NewWriterSize(file, 1<<16), int64(0)
	for key, data := range sets {
		packed := packedData{Key: key}
		if err := packed.pack(data); err != nil {
			packed = packedData{Key: key, Mistake: failure.Message(err, nil)}
		}
		body, err := plain.Marshal(&packed)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		header := binary.LittleEndian.AppendUint64(w.AvailableBuffer(), uint64(len(body)))
		_, _ = w.Write(binary.LittleEndian.AppendUint32(header, crc32.ChecksumIEEE(body))) // The next write repeats a failure.
		if _, err := w.Write(body); err != nil {
			return nil, err
		}
		places = append(places, place{key, offset})
		offset += inputHeader + int64(len(body))
	}
	return places, cmp.Or(w.Flush(), file.Sync())
}

func readInput(path string, offset int64) (packed packedData, err error) {
	file, size, err := durable.Open(path)
	if err != nil {
		return packed, err
	}
	defer file.Close()
	damaged := fmt.Errorf("%w: %s, at byte %d", store.ErrCorrupt, path, offset)
	var header [inputHeader]byte
	if offset+inputHeader > size {
		return packed, damaged
	} else if _, err := file.ReadAt(header[:], offset); err != nil {
		return packed, err
	}
	length := binary.LittleEndian.Uint64(header[:])
	if length > uint64(size-offset-inputHeader) {
		return packed, damaged
	}
	body := make([]byte, length)
	if _, err := file.ReadAt(body, offset+inputHeader); err != nil {
		return packed, err
	}
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(header[8:]) {
		return packed, damaged
	}
	if err := plain.Unmarshal(body, &packed); err != nil {
		return packed, fmt.Errorf("%s is from another version of Kurumi: %w", path, err)
	}
	return packed, nil
}

package plain_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/storage/plain"
	_ "github.com/kurumi-mcmc/kurumi/internal/testing/seeded"
)

type nested struct {
	Flag    bool
	Count   int
	Name    string
	Bytes   []byte
	Columns [][]float64
	Pairs   [2]struct{ X float64 }
}

func Example() {
	type state struct{ Step, Level, Width float64 }
	data, _ := plain.Marshal(&state{math.Copysign(0, -1), math.NaN(), math.Inf(1)})
	var back state
	fmt.Println(plain.Unmarshal(data, &back), back)
	fmt.Println(plain.Unmarshal(data, new(struct{ Step, Width, Level float64 })))
	// Output:
	// <nil> {-0 NaN +Inf}
	// the data has other fields
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, got := rapid.Make[nested]().Draw(t, "value"), nested{Bytes: []byte{1}}
		data, err := plain.Marshal(&want)
		require.NoError(t, err)
		require.NoError(t, plain.Unmarshal(data, &got))
		require.Equal(t, want, got)
		require.Error(t, plain.Unmarshal(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")], &got))
	})
}

func TestOtherDataIsRefused(t *testing.T) {
	_, err := plain.Marshal(&struct{ Next *int }{})
	assert.ErrorContains(t, err, "not plain data")
	_, err = plain.Marshal(&struct{ hidden int }{hidden: 1})
	assert.ErrorContains(t, err, "hidden")
}

func FuzzUnmarshal(f *testing.F) {
	data, err := plain.Marshal(&nested{Name: "a", Columns: [][]float64{{1}, nil}})
	require.NoError(f, err)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var value nested
		if plain.Unmarshal(data, &value) == nil {
			again, err := plain.Marshal(&value)
			require.NoError(t, err)
			require.Len(t, again, len(data))
		}
	})
}

package torture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/stream"
)

// peerFit writes 4 × 1,000 draws of wide_tail as a peer would. Its first draws diverge.
func peerFit(t *testing.T, r *stream.Stream, divergences int, draw func() float64) []byte {
	var rows []float64
	for i := range 4000 {
		rows = append(rows, draw(), r.NormFloat64(), cut{at: float64(divergences)}.indicator(float64(i)), 0)
	}
	header := `{"target": "wide_tail", "seed": 7, "chains": 4, "draws": 1000, "gradients": 99}` + "\n"
	fit, err := binary.Append([]byte(header), binary.LittleEndian, rows)
	require.NoError(t, err)
	return fit
}

func judged(t *testing.T, fit []byte) Result {
	r, err := ReadPeer(bufio.NewReader(bytes.NewReader(fit)))
	require.NoError(t, err)
	return r
}

// wideTail draws independently, with the given share in the tail. The truth is 0.1.
func wideTail(r *stream.Stream, share float64) func() float64 {
	return func() float64 {
		if r.Float64() < share {
			return 100 * r.NormFloat64()
		}
		return r.NormFloat64()
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		share       float64
		divergences int
		verdict     Verdict
		wrong       bool
	}{
		{0.1, 0, Silent, false},
		{0, 0, Silent, true},
		{0.04, 0, Silent, true},
		{0.2, 0, Silent, true},
		{0.1, 1, Warned, false},
		{0, 1, Warned, true},
		{0.1, 400, Failed, false},
	} {
		r := stream.New(1, 0)
		got := judged(t, peerFit(t, r, c.divergences, wideTail(r, c.share)))
		require.Equal(t, []any{c.verdict, c.wrong, c.divergences}, []any{got.Verdict, got.Wrong, got.Divergences}, "%+v: %+v", c, got)
		require.Equal(t, []any{uint64(7), 99}, []any{got.Seed, got.Gradients})
		if c.divergences > 0 {
			require.Equal(t, []diagnostics.Kind{diagnostics.Divergent}, got.Findings)
		}
	}
}

// At 0.001 a fit, more than 2 false alarms in 100 have a chance of 0.0002.
func TestExactChainsAreSeldomWrong(t *testing.T) {
	for _, stay := range []float64{0, 0.8} {
		alarms := 0
		for seed := range uint64(100) {
			r := stream.New(seed, 0)
			fresh := wideTail(r, 0.1)
			x := fresh()
			sticky := func() float64 {
				if r.Float64() >= stay {
					x = fresh()
				}
				return x
			}
			if judged(t, peerFit(t, r, 0, sticky)).Wrong {
				alarms++
			}
		}
		require.LessOrEqual(t, alarms, 2, "staying with chance %v", stay)
	}
}

func TestDrawsThatAreNoNumbersAreWrong(t *testing.T) {
	got := judged(t, peerFit(t, stream.New(1, 0), 0, math.NaN))
	require.Equal(t, []any{Failed, true}, []any{got.Verdict, got.Wrong})
}

func TestPeerWithoutDraws(t *testing.T) {
	got := judged(t, []byte(`{"target": "deadline", "seed": 3, "error": "no start"}`+"\n"))
	require.Equal(t, Result{Target: "deadline", Seed: 3, Verdict: Failed, Error: "no start"}, got)
}

func TestBadPeerStreams(t *testing.T) {
	for text, want := range map[string]string{
		"":                          io.EOF.Error(),
		"draws\n":                   "line of JSON",
		`{"target": "tail"}` + "\n": `no target "tail"`,
		`{"target": "cauchy", "chains": 1, "draws": 5}` + "\n": io.ErrUnexpectedEOF.Error(),
		`{"target": "cauchy", "chains": 1}` + "\n":             "draws of cauchy",
	} {
		_, err := ReadPeer(bufio.NewReader(strings.NewReader(text)))
		require.ErrorContains(t, err, want, text)
	}
}

func TestEveryTargetIsDescribed(t *testing.T) {
	for _, target := range all() {
		d, err := target.Describe()
		require.NoError(t, err)
		require.GreaterOrEqual(t, len(d.Points), 5, target.Name)
		named, err := Choose(target.Name)
		require.NoError(t, err)
		require.Len(t, named, 1, "%s is also another target, kind or set", target.Name)
	}
}

package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachDoubtAboutATableNamesAFlagThatSettlesIt(t *testing.T) {
	for _, c := range []struct{ x, want, flag, value string }{
		{"NZ|NZ|NA|NA|NZ|NA", `"NA"`, "--missing", "?"},
		{"K\xf6ln|K\xe4ln|K\xf6ln|K\xe4ln|K\xf6ln|K\xe4ln", "line 2", "--encoding", "latin1"},
		{"1/2/2024|2/2/2024|3/2/2024|5/2/2024|7/2/2024|8/2/2024", `"1/2/2024"`, "--date-order", "dmy"},
		{"a|b|a|b|a|Average", "line 7", "--keep-totals", "true"},
	} {
		text := "y,x\n"
		for i, x := range strings.Split(c.x, "|") {
			text += []string{"1", "4", "2", "6", "2", "3"}[i] + "," + x + "\n"
		}
		o := piped(t, text, "fit", "-", "y ~ x")
		assert.Equal(t, exitBadInput, o.code)
		assert.Contains(t, o.stderr, c.want)
		assert.Contains(t, o.stderr, c.flag)
		o = piped(t, text, "fit", "-", "y ~ x", c.flag+"="+c.value)
		assert.Zero(t, o.code, o.stderr)
	}
	o := piped(t, "y,x\n1,K\xf6ln\n2,K\xe4ln\n", "fit", "-", "y ~ x", "--encoding", "utf-8")
	assert.Contains(t, o.stderr, "line 2: this is not text in the encoding that was named")
}

func TestPredictTakesNoRowForATotal(t *testing.T) {
	path := scratch(t, "fit")
	succeed(t, "fit", sample, "y ~ x", "--out", path)
	o := piped(t, "at,x\n-1 sd,0.01\nmean,0.02\n+1 sd,0.03\n", "predict", path, "-")
	require.Zero(t, o.code, o.stderr)
	assert.Contains(t, o.stdout, "0.03")
}

func TestHelpShowsASwitchBare(t *testing.T) {
	assert.Regexp(t, `--keep-totals +take a row`, succeed(t, "fit", "--help"))
}

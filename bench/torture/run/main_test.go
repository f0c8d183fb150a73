package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func output(t *testing.T, in string, args ...string) string {
	var out strings.Builder
	require.NoError(t, run(t.Context(), args, strings.NewReader(in), &out))
	return out.String()
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "fits.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func repeat(n int, target, verdict string, wrong bool) string {
	return strings.Repeat(fmt.Sprintf(`{"target":%q,"verdict":%q,"wrong":%v,"gradients":10,"least_ess":5}`+"\n", target, verdict, wrong), n)
}

func TestSavedFitsGiveTheSameTable(t *testing.T) {
	lines := output(t, "", "-json", "-seeds", "2", "mixed_units")
	table := output(t, "", "-seeds", "2", "mixed_units")
	require.Contains(t, words(table), "mixed_units 0 2 0 0")
	require.Equal(t, table, output(t, "", "-from", save(t, lines)))
}

func TestComparison(t *testing.T) {
	ours := repeat(5, "cauchy", "silent", true) + repeat(1, "ring", "silent", false) + repeat(2, "ring", "error", true)
	theirs := repeat(5, "cauchy", "warned", true) + repeat(2, "ring", "silent", true) + repeat(4, "plateau", "silent", true)
	table := words(output(t, "", "-from", save(t, ours), "-peer", save(t, theirs)))
	require.Contains(t, table, "ring 0 1 0 2 10 5 0 | 2 0 0 0 10 5 0")
	require.Contains(t, table, "total of 7 fits each 5 1 0 1 10 5 0 | 2 0 5 0 10 5 0")
	require.Contains(t, table, ": 1 cauchy: 5 of 5 against 0 of 5, p = 0.004") // 1 in 252
}

func TestFisher(t *testing.T) {
	require.InDelta(t, 17.0/70, fisher(3, 4, 1, 4), 1e-12) // the lady tasting tea
	require.InDelta(t, 1, fisher(0, 20, 5, 5), 1e-12)
}

func TestPeerProtocol(t *testing.T) {
	require.Contains(t, output(t, "", "-export", "-first", "11", "-costly", "2", "stiff_sum"), `"seeds":[11,12]`)
	require.Contains(t, output(t, `{"target":"deadline","error":"no start"}`+"\n", "-judge"), `"verdict":"error"`)
}

func TestMistakes(t *testing.T) {
	for want, args := range map[string][]string{
		`no target, kind or set "tales"`: {"tales"},
		"absent.jsonl":                   {"-peer", filepath.Join(t.TempDir(), "absent.jsonl")},
		`no verdict "fine"`:              {"-from", save(t, repeat(1, "ring", "fine", false))},
	} {
		require.ErrorContains(t, run(t.Context(), args, nil, nil), want)
	}
}

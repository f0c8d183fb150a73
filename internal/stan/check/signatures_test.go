package check

import (
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/kurumi-mcmc/kurumi/internal/stan/library"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

// stancSignatures returns the overloads of stanc's library that take neither complex numbers nor functions.
func stancSignatures(t *testing.T, stanc string) map[string][]types.Signature {
	t.Helper()
	dump, err := exec.CommandContext(t.Context(), stanc, "--dump-stan-math-signatures").Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]types.Signature{}
	for line := range strings.Lines(string(dump)) {
		if strings.Contains(line, "complex") || strings.Count(line, "=>") != 1 {
			continue
		}
		call, result, _ := strings.Cut(line, ") =>")
		name, params, _ := strings.Cut(call, "(")
		// The parser reads the types, as those of a declaration whose arguments are all called x.
		if params != "" {
			params = strings.ReplaceAll(params, ", ", " x, ") + " x"
		}
		p, err := syntax.Parse(name, "functions {"+result+" f("+params+"); }", nil)
		if err != nil {
			t.Fatal(err)
		}
		all[name] = append(all[name], signatureOf(p.Functions[0]))
	}
	return all
}

// resultOf returns the type that some overloads give for the arguments of a signature, which is void if none takes them.
func resultOf(overloads []types.Signature, sig types.Signature) types.Type {
	best := cheapest(calleesOf("", overloads), paramTypes(sig.Params))
	if best == nil {
		return types.Type{}
	}
	return best[0].Signature.Result
}

// KURUMI_STANC names the stanc of Stan 2.39.
func TestLibraryHasTheSignaturesOfStanc(t *testing.T) {
	stanc := os.Getenv("KURUMI_STANC")
	if stanc == "" {
		t.Skip("set KURUMI_STANC to the path of stanc")
	}
	theirs := stancSignatures(t, stanc)
	var matched, total int
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		if _, leftOut := library.LeftOut(name); leftOut {
			continue
		}
		ours := library.Signatures(name)
		var lacking []types.Signature
		for _, sig := range theirs[name] {
			if !resultOf(ours, sig).Equal(sig.Result) {
				lacking = append(lacking, sig)
			}
		}
		total += len(theirs[name])
		matched += len(theirs[name]) - len(lacking)
		switch {
		case ours == nil:
			t.Errorf("%s is neither defined nor left out", name)
		case lacking != nil:
			t.Errorf("%s lacks, or gives another type for:%s", name, listed(calleesOf(name, lacking)))
		}
		extra := slices.DeleteFunc(slices.Clone(ours), func(sig types.Signature) bool { return resultOf(theirs[name], sig).Kind != types.Void })
		if len(extra) > 0 {
			t.Logf("%s has %d overloads beyond Stan's, such as%s", name, len(extra), listed(calleesOf(name, extra[:1])))
		}
	}
	t.Logf("%d of %d overloads match, in the functions that are not left out", matched, total)
}

func TestEveryHigherOrderFunctionIsImplementedOrLeftOut(t *testing.T) {
	for name := range higherOrder {
		if _, leftOut := library.LeftOut(name); !leftOut && library.Signatures(name) == nil {
			t.Errorf("%s has neither an implementation nor a reason for lacking one", name)
		}
	}
}

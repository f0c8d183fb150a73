package formula

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/table"
)

func requireInside(t *testing.T, err error) {
	if mistake, ok := errors.AsType[*Error](err); ok {
		require.GreaterOrEqual(t, mistake.Position, 1)
		require.LessOrEqual(t, mistake.Position, utf8.RuneCountInString(mistake.Text)+1)
	}
	require.NotContains(t, err.Error(), ".go:")
}

// checkFormula requires that text is refused with a message, or gives a model
// that compiles and survives JSON.
func checkFormula(t *testing.T, data *table.Table, text, family string) {
	if tree, err := parse(text, 0); err == nil && len(tree.String()) <= maxLength {
		again, err := parse(tree.String(), 0)
		require.NoError(t, err)
		require.Equal(t, tree.String(), again.String())
	}
	r, err := Build(data, text, Options{Family: family, DropMissing: true})
	if err != nil {
		requireInside(t, err)
		return
	}
	again, err := restored(t, r.Design).Rebuild(data, true)
	require.NoError(t, err, text)
	require.Equal(t, variableNames(t, r), variableNames(t, again), text)
	_, err = r.Design.ForPrediction(data, true)
	require.NoError(t, err, text)
}

func FuzzFormula(f *testing.F) {
	for i, seed := range []string{
		"y ~ log(price) * shop + (1 + scale(n) | size)", "y ~ 0 + (price + n)^2 - n", "I(y > 2) ~ `price` + (n || shop/size)",
		"cbind(n, price) ~ I(-price^2 / 3e-1)", "n ~ offset(log(price)) + size", "n ~ factor(y) + same:gap", "price ~ . - lone",
		"I(price / 7) ~ center(y)", `factor(size, levels = c("low", 'mid', "high")) ~ y`, "n | trials(9) ~ 1", "売上 ~ ((",
		"bf(y | weights(n) + trunc(lb = -1) ~ s(price, by = shop), sigma ~ 1)", `y | cens(n > 3) ~ bs(price, knots = c(2.5), degree = 1)`,
		`y | se(n) ~ ifelse(size %in% c("low") & !n > 3, "a", shop) + relevel(size, "mid"); nu ~ poly(n, 2)`,
	} {
		f.Add(seed, uint8(i))
	}
	data := awkward(f)
	f.Fuzz(func(t *testing.T, text string, family uint8) {
		checkFormula(t, data, text, Families()[int(family)%len(families)])
	})
}

// Mutated bytes seldom get past the parser, so this draws from the grammar.
func TestWellFormedFormulas(t *testing.T) {
	data := shops(t)
	atoms := strings.Fields("x z n season factor(till) store scale(x) I(z>0) offset(z) grade 0 1 . s(x,k=4) s(z,by=season,k=3) poly(z,2) ns(n,2) relevel(factor(till),2)")
	var draw func(rt *rapid.T, depth int) string
	draw = func(rt *rapid.T, depth int) string {
		if depth == 0 || rapid.IntRange(0, 2).Draw(rt, "leaf") == 0 {
			return rapid.SampledFrom(atoms).Draw(rt, "atom")
		}
		form := rapid.SampledFrom([]string{"%s + %s", "%s + (%s | week)", "%s * %s", "(%s):(%s)", "(%s | %s)", "(%s || %s)", "%s - %s", "%s / %s", "(%s + %s)^2"})
		return fmt.Sprintf(form.Draw(rt, "form"), draw(rt, depth-1), draw(rt, depth-1))
	}
	rapid.Check(t, func(rt *rapid.T) {
		response := rapid.SampledFrom([]string{
			"real:gaussian", "log(cost):student", "season:bernoulli", "hits | trials(n):binomial", "count:poisson",
			"count:negbinomial", "cost:gamma", "share:beta", "grade:ordinal", "grade:categorical", "grade:ordinal(cloglog)",
			"cost | cens(flag) + weights(n):weibull", "count | trunc(ub = 1e4):hurdle_negbinomial", "real | se(cost, TRUE):student",
		}).Draw(rt, "response")
		left, family, _ := strings.Cut(response, ":")
		other := rapid.SampledFrom([]string{"", "", "; sigma ~ ", "; shape ~ "}).Draw(rt, "other")
		if other != "" {
			other += draw(rt, 1)
		}
		checkFormula(t, data, left+" ~ "+draw(rt, 3)+other, family)
	})
}

func FuzzPrior(f *testing.F) {
	for _, seed := range []string{
		"sigma=HalfNormal(1)", "price ~ student_t(3, mu = -1, sigma = 2e3)", "sd(n|shop) = Truncated(Cauchy(0, 1), 0, Inf)",
		"cor=LKJ(2)", "b=horseshoe(3, par_ratio = 1/4)", "size[low]=Flat()", "Intercept=Uniform(-1, 1)", "=(",
	} {
		f.Add(seed)
	}
	data := awkward(f)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Build(data, "y ~ price + size + (n | shop)", Options{Priors: []string{text}})
		if err != nil {
			requireInside(t, err)
			return
		}
		_, err = target.Of(r.Model, target.Plain)
		require.NoError(t, err)
	})
}

func FuzzDesign(f *testing.F) {
	data := awkward(f)
	for formula, family := range map[string]string{"y ~ scale(price) + size + (n | shop)": "", "n ~ y": "ordinal", "shop ~ y": "bernoulli", "size ~ s(y, k = 3) + ns(n, 2) + poly(price)": "categorical"} {
		text, err := json.Marshal(build(f, data, formula, family).Design)
		require.NoError(f, err)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var d Design
		if json.Unmarshal(text, &d) != nil {
			return
		}
		require.NotEmpty(t, d.String())
		for _, observed := range []bool{true, false} {
			if r, err := d.apply(data, observed, true); err == nil {
				require.NoError(t, r.Model.Err())
			}
		}
	})
}

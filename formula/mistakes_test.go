package formula

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kurumi-mcmc/kurumi/table"
)

func awkward(t testing.TB) *table.Table {
	return newTable(t,
		numbers("y", 1.5, 0, 3, 7, 4, 2),
		numbers("price", 1, 2, 3, 4, 5, 6),
		numbers("double", 3, 5, 7, 9, 11, 13),
		numbers("n", 2, 2, 9, 3, 5, 5),
		numbers("same", 4, 4, 4, 4, 4, 4),
		numbers("gap", 1, 2, math.NaN(), 5, 3, math.NaN()),
		numbers("huge", 1e308, -1e308, 1e308, 0, 1, 2),
		words("size", "low", "high", "mid", "low", "high", "mid"),
		words("shop", "a", "a", "a", "b", "b", "b"),
		words("lone", "a", "a", "a", "a", "a", "a"),
	)
}

// marked returns text without its ‸, and the position that the mark stood before.
func marked(text string) (string, int) {
	return strings.Replace(text, "‸", "", 1), slices.Index([]rune(text), '‸') + 1
}

func assertPoints(t *testing.T, err error, position int, message string) {
	t.Helper()
	require.ErrorContains(t, err, message)
	if position > 0 {
		var mistake *Error
		require.ErrorAs(t, err, &mistake)
		assert.Equal(t, position, mistake.Position)
	}
}

func TestMistakesInFormulas(t *testing.T) {
	data := awkward(t)
	for _, c := range []struct{ formula, family, message string }{
		{"‸", "", "a response, then ~"},
		{"‸~ price", "", "a response, then ~"},
		{"y ~‸", "", "found the end"},
		{"y ~ price + ‸* n", "", `found "*"`},
		{"y ‸~ price ~ n", "", "only one ~"},
		{"y ~ unit ‸price", "", "backquotes"},
		{"y ~ price‸$n", "", "unexpected '$'"},
		{"y ~ ‸2nd", "", "not a finite number"},
		{"y ~ ‸`price", "", "never closed"},
		{"y ~ ‸(price + n", "", "never closed"},
		{"y ~ price‸)", "", `unexpected ")"`},
		{`y ~ ‸"price"`, "", "`price`"},
		{"y ~ ‸prise", "", `did you mean "price"?`},
		{"y ~ price - ‸prise", "", `did you mean "price"?`},
		{"y ~ ‸gp(price)", "", `no function "gp"`},
		{"y ~ ‸log(price, 2)", "", "one argument"},
		{"y ~ price‸^2", "", "I(price^2)"},
		{"y ~ ‸2 * price", "", "inside I()"},
		{"y ~ price ‸> 2", "", "inside I()"},
		{"y ~ 1 ‸| shop", "", "brackets of its own"},
		{"y ~ price‸:(1 | shop)", "", "can only be added"},
		{"y ~ price ‸- offset(n)", "", "cannot be subtracted"},
		{"y ~ (0 ‸| shop)", "", "nothing is left"},
		{"y ~ (1 ‸| 1)", "", "must name the columns"},
		{"y ~ (1 | shop) + (price ‸| shop)", "", "Intercept already varies by shop"},
		{"y ~ log(‸factor(n))", "", "cannot be used inside"},
		{`y ~ factor(n, c(2, ‸2.0))`, "", "listed twice"},
		{"y ~ 0", "poisson", "needs whole numbers"},
		{"n ~ price * ‸n", "ordinal", "cannot also be a predictor"},
		{"n ~ 0", "poisson", "nothing to estimate"},

		{"y ~ gap", "", `row 2, column "gap": the value is missing`},
		{"y ~ log(size)", "", `row 0, column "size": "low" is not a number`},
		{"price ~ log(y)", "", "row 1: log(y) is -Inf, because y is 0"},
		{"y ~ price + n + double", "", "double is collinear with Intercept, price, so"},
		{"y ~ same", "", "same is 4 in every row"},
		{"y ~ ‸scale(same)", "", "cannot be scaled"},
		{"y ~ ‸lone", "", `only one level, "a"`},
		{"y ~ (1 ‸| lone)", "", "the same lone"},
		{"y ~ (1 ‸| price)", "", "cannot be told from sigma"},
		{"y ~ (same | shop)", "", "give sd(same|shop) a proper prior"},
		{"y ~ size * shop + price", "", "7 coefficients for only 6 rows"},
		{`y ~ factor(size, c("low", "high"))`, "", `row 2, column "size": "mid" is not one of`},
		{"y ~ huge:price", "", "overflow"},
		{"huge ~ price", "", "rescale"},
		{"same ~ price", "", "no variation"},
		{"double ~ price", "", "no noise"},
		{"y ~ size * shop", "", "no noise"},

		{"y ~ price", "poison", `did you mean "poisson"?`},
		{"‸size ~ price", "", "holds categories"},
		{"y ~ price", "negbinomial", "row 0: y is 1.5, but the negbinomial family needs whole numbers"},
		{"y ~ price", "gamma", "row 1: y is 0, but the gamma family needs numbers above 0"},
		{"price ~ n", "beta", "row 0: price is 1, but the beta family needs numbers strictly between"},
		{"price ~ n", "bernoulli", "row 1: price is 2, but the bernoulli family needs 0 or 1"},
		{"‸size ~ n", "bernoulli", "has 3: high, low, mid"},
		{"‸price ~ 1", "binomial", "price | trials(n)"},
		{"price | trials(‸n) ~ 1", "poisson", "only the binomial"},
		{"price | ‸rate(n) ~ 1", "", "number of trials"},
		{"price | trials(n) ~ 1", "", "row 3: price is 4, which is more than the 3 trials"},
		{"price | trials(y) ~ 1", "", "row 0: y is 1.5"},
		{"cbind(price, n - price) ~ 1", "", "row 3: n - price is -1"},
		{"‸size ~ price", "ordinal", "order of the categories high, low, mid is not known"},
		{"n ‸~ 0 + price", "ordinal", "cannot be removed"},
	} {
		t.Run(c.formula, func(t *testing.T) {
			text, position := marked(c.formula)
			_, err := Build(data, text, Options{Family: c.family})
			assertPoints(t, err, position, c.message)
		})
	}
}

func TestMistakesInPriors(t *testing.T) {
	data := awkward(t)
	for prior, message := range map[string]string{
		"‸Normal(0, 1)":                   "name, then =",
		"‸=Normal(0, 1)":                  "name, then =",
		"‸prise=Normal(0, 1)":             `did you mean "price"?`,
		"price=‸Flat":                     "with its arguments",
		"price=‸Norml(0, 1)":              `did you mean "Normal"?`,
		"price=‸Normal(0)":                "Normal(mu, sigma)",
		"price=Normal‸(0, 1":              "never closed",
		"price=Normal(0, ‸one)":           "expected a number",
		"price=Normal(0, ‸sd=1)":          "each argument",
		"price=Normal(0, ‸mu=1)":          "each argument",
		"price=‸Normal(0, -1)":            "sigma",
		"price=‸Normal(Inf, 1)":           "mu",
		"price=‸Uniform(2, 1)":            "lower",
		"price=‸LKJ(1)":                   "not for price",
		"cor=‸Normal(0, 1)":               "must be LKJ",
		"sigma=‸Normal(0, 1)":             "Truncated(Normal(0, 1), 0, Inf)",
		"sd=‸Flat()":                      "sd is positive",
		"Intercept = Normal(0, 1)":        "two priors",
		"‸Intercept|shop=Normal(0, 1)":    "no parameter",
		"price=‸Truncated(LKJ(1), 0, 1)":  "LKJ",
		"price=Truncated(‸1, 0, Inf)":     "expected a distribution",
		"price=Normal(0, 1) ‸Normal(0,1)": "expected an operator",
	} {
		t.Run(prior, func(t *testing.T) {
			text, position := marked(prior)
			_, err := Build(data, "y ~ price + (n | shop)", Options{Priors: []string{"Intercept=Flat()", text}})
			assertPoints(t, err, position, message)
			assert.NotContains(t, err.Error(), ".go:")
		})
	}
}

func TestLimits(t *testing.T) {
	data := awkward(t)
	nested := func(open, middle string, depth int) string {
		return strings.Repeat(open, depth) + middle + strings.Repeat(")", depth*strings.Count(open, "("))
	}
	build(t, data, "y ~ "+nested("(", "price", maxNesting), "")
	var many []string
	for i := range 20 {
		many = append(many, "I(price^"+strconv.Itoa(i)+")")
	}
	for formula, message := range map[string]string{
		"y ~ " + nested("(", "price", maxNesting+1):       "nested more than 32",
		"y ~ " + nested("abs(", "price", maxNesting+1):    "nested more than 32",
		"y ~ " + nested("-", "price", 1000):               "nested more than 32",
		"y ~ I(" + nested("price^", "2", 1000) + ")":      "nested more than 32",
		"y ~ " + nested("price + ", "price", maxLength/8): "longer than 20000",
		"y ~ " + strings.Join(many, " * "):                "more than 1000 terms",
		"y ~ (" + strings.Join(many, " + ") + ")^1e300":   "more than 1000 terms",
		"y ~ " + strings.Join(many, ":"):                  "more than 16 variables",
	} {
		_, err := Build(data, formula, Options{})
		require.ErrorContains(t, err, message)
		assert.Less(t, len(err.Error()), 400)
	}
	_, err := parsePrior("x=" + nested("Truncated(", "Flat()", maxNesting+1))
	require.ErrorContains(t, err, "nested more than 32")

	ids := make([]float64, maxTerms+1)
	for i := range ids {
		ids[i] = float64(i)
	}
	_, err = Build(newTable(t, numbers("y", ids...), numbers("id", ids...)), "y ~ factor(id)", Options{})
	assert.ErrorContains(t, err, "use a group term")
}

func TestMarkAllowsForWideCharacters(t *testing.T) {
	_, err := Build(awkward(t), "売上 ~ 価格 +\t?", Options{})
	require.Error(t, err)
	assert.Equal(t, []string{"    売上 ~ 価格 + ?", "                  ^"}, strings.Split(err.Error(), "\n")[1:])
}

func TestStrayWordIsNotACategory(t *testing.T) {
	data, err := table.Read(strings.NewReader("y,dose\n1,1\n3,2\n2,oops\n5,2\n4,1\n"), table.Options{})
	require.NoError(t, err)
	_, err = Build(data, "y ~ dose", Options{})
	require.ErrorContains(t, err, `line 4, column "dose": "oops" is not a number; if the column holds categories, write factor(dose)`)
	_, err = Build(data, "dose ~ y", Options{Family: "ordinal"})
	require.ErrorIs(t, err, table.ErrNotNumber)
	build(t, data, "y ~ factor(dose)", "")
}

func TestMissingValues(t *testing.T) {
	data := awkward(t)
	_, err := Build(data, "gap ~ price", Options{})
	require.ErrorIs(t, err, table.ErrMissing)
	assert.Zero(t, build(t, data, "y ~ price + gap - gap", "").Dropped)

	r, err := Build(data, "y ~ scale(price) + (1 | shop) + offset(gap)", Options{DropMissing: true})
	require.NoError(t, err)
	assert.Equal(t, 2, r.Dropped)
	assert.Equal(t, 4, r.Table.Len())
	assert.InDelta(t, (1+2+4+5)/4.0, r.Design.stored.Scales["scale(price)"].Mean, 1e-15)

	_, err = Build(data, "y ~ log(5 - price) + gap", Options{DropMissing: true})
	require.ErrorContains(t, err, "row 4:", "rows keep their numbers")
	_, err = Build(newTable(t, numbers("y", math.NaN())), "y ~ 1", Options{DropMissing: true})
	require.ErrorContains(t, err, "all 1 rows")
	_, err = Build(newTable(t, numbers("y")), "y ~ 1", Options{})
	require.ErrorContains(t, err, "no rows")
	_, err = Build(nil, "y ~ .", Options{})
	assert.Error(t, err)
}

func TestEmptyCellAtTheBaselineIsNamed(t *testing.T) {
	data := newTable(t, numbers("y", 1, 4, 2, 8, 5, 7), words("site", "a", "a", "b", "b", "b", "b"), words("dose", "1x", "1x", "1x", "1x", "2x", "2x"))
	_, err := Build(data, "y ~ site * factor(dose)", Options{})
	require.ErrorContains(t, err, `no row has site = "a" with dose = "2x"`)
	build(t, data, "y ~ site * factor(dose)", "", "site:dose=Normal(0, 1)")
}

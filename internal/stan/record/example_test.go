package record_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/stan/eager"
	"github.com/kurumi-mcmc/kurumi/internal/stan/record"
	"github.com/kurumi-mcmc/kurumi/internal/stan/syntax"
	"github.com/kurumi-mcmc/kurumi/internal/stan/value"
)

func Example() {
	r := record.New(eager.New(0))
	rate := r.Leaf()
	var site record.Site
	balance := value.Cell(100)
	for range 1000 { // becomes one scan
		r.Visit(&site, syntax.Pos{})
		balance = r.Scalar(value.Mul, balance, rate.Cells[0])
	}
	b, x := r.Builder(), autodiff.Input("rate")
	b.Bind(rate, x)
	program, _ := autodiff.Compile(b.Expr(value.Scalar(balance)), x)
	gradient := []float64{0}
	fmt.Println(program.NewEvaluator().Gradient([]float64{1}, gradient), gradient)
	// Output: 100 [100000]
}

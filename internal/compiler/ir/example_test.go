package ir_test

import (
	"fmt"

	ad "github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/internal/compiler/ir"
)

func Example() {
	n := ir.Of(ad.Input("x", 3, 2).Col(1))
	fmt.Println(n.Op, n.Attrs.Axis, n.Attrs.Ints, n.Axes, n.Pos)
	// Output: At 1 [1] a vector of 3 example_test.go:11
}

func ExampleDependence() {
	a, x := ad.Input("a"), ad.Input("x", 3)
	readsX := ir.Dependence(ir.SetOf(ir.Of(x)))
	fmt.Println(readsX(ir.Of(a.Mul(x))), readsX(ir.Of(a.Expand(x))))
	// Output: true false
}

func ExampleLinearity() {
	sd, z := ad.Input("sd"), ad.Input("z", 2)
	effects := ir.Of(sd.Exp().Mul(z).Gather(ad.Const([]int{0, 1, 1})).Shift(3))
	fmt.Println(ir.Linearity(ir.SetOf(ir.Of(z)))(effects), ir.Linearity(ir.SetOf(ir.Of(sd)))(effects))
	// Output: affine nonlinear
}

func ExampleTie() {
	group := ad.Const([]int{0, 2, 2})
	byGroup, byRow := ad.Input("byGroup", 3), ad.Input("byRow", 3)
	mean := byGroup.Gather(group).Add(byRow)

	classes := ir.Tie(nil, ir.Of(mean))
	rows := classes.Of(ir.Of(mean), 0)
	fmt.Println(classes.Of(ir.Of(byGroup), 0) == rows, classes.Of(ir.Of(byRow), 0) == rows)
	for _, origin := range classes.Origins(rows) {
		fmt.Println(origin.Node.Name(), origin.Axis)
	}
	// Output:
	// false true
	// Const 0
	// byRow 0
}

func ExampleClasses_Rows() {
	b, x := ad.Input("b"), ad.Const([]float64{1, 2, 4})
	means := ir.Nodes(b.Mul(x), b.Mul(x).CumSum(), b.Mul(x.Sub(x.Mean())))

	classes := ir.Tie(nil, means...)
	couplingsOf := classes.Rows(classes.Of(ir.Of(x), 0))
	for _, mean := range means {
		if c, coupled := couplingsOf(mean).Beyond(); coupled {
			fmt.Printf("%v %v; parameters: %v\n", c, c.Effect, c.Varies)
		} else {
			fmt.Println("independent")
		}
	}
	// Output:
	// independent
	// CumSum at example_test.go:49 scans; parameters: true
	// Mean at example_test.go:49 reduces; parameters: false
}

func ExampleDigests() {
	first := func(name string, i int) *ir.Node { return ir.Of(ad.Input(name, 2).At(i)) }
	digest := ir.Digests(nil)
	a, again, b := digest(first("x", 0)), digest(first("x", 0)), digest(first("x", 1))
	fmt.Println(a == again, a == b)
	// Output: true false
}

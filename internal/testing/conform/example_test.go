package conform_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/testing/conform"
)

func ExampleCase_Compare() {
	const program = "../../../stan/testdata/series.stan"
	data, recorded := conform.Beside(program)
	answers, _ := conform.ReadAnswers(recorded)
	fmt.Println(conform.Case{Program: program, Data: data}.Compare(answers).Verdict)
	answers.Points[0].Gradient[0] += 0.001
	fmt.Println(conform.Case{Program: program, Data: data}.Compare(answers).Verdict)
	// Output:
	// match
	// differs
}

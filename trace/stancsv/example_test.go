package stancsv_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/trace/stancsv"
)

func Example() {
	tr, err := stancsv.ReadFiles("testdata/plain_1.csv", "testdata/plain_2.csv")
	if err != nil {
		fmt.Println(err)
		return
	}
	values, _ := tr.Values("m[1,2]") // Stan's m[2,3]
	fmt.Println(tr.Lengths(), values[0])
	// Output: [20 20] 23.078078
}

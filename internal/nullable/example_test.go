package nullable_test

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/nullable"
)

func ExampleFloat() {
	text, _ := json.Marshal([]nullable.Float{1.5, nullable.Float(math.Inf(1))})
	var back []nullable.Float
	err := json.Unmarshal(text, &back)
	fmt.Println(string(text), back, err)
	// Output: [1.5,null] [1.5 NaN] <nil>
}

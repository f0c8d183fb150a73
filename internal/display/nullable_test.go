package display_test

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

func ExampleNullableFloat() {
	text, _ := json.Marshal([]display.NullableFloat{1.5, display.NullableFloat(math.Inf(1))})
	var back []display.NullableFloat
	err := json.Unmarshal(text, &back)
	fmt.Println(string(text), back, err)
	// Output: [1.5,null] [1.5 NaN] <nil>
}

package display_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

func ExampleLines() {
	for _, line := range display.Lines([][]string{{"city", "shops"}, {"名古屋", "12"}, {"Nara", "3"}}, 1) {
		fmt.Println(line)
	}
	// Output:
	// city    shops
	// 名古屋     12
	// Nara        3
}

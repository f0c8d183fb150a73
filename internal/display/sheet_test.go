package display_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/display"
)

func ExampleSheetText() {
	for _, name := range []string{`level["A"]`, "a-b", "=1+1", "+1", "-1", "@x", " =1", "\u200b=1", "＝1", "\tx"} {
		fmt.Printf("%+q\n", display.SheetText(name))
	}
	// Output:
	// "\"level[\"\"A\"\"]\""
	// "\"a-b\""
	// "\"'=1+1\""
	// "\"'+1\""
	// "\"'-1\""
	// "\"'@x\""
	// "\"' =1\""
	// "\"'\u200b=1\""
	// "\"'\uff1d1\""
	// "\"'\tx\""
}

package stan

import (
	"os"

	"github.com/kurumi-mcmc/kurumi/internal/failure"
	"github.com/kurumi-mcmc/kurumi/internal/stan/data"
)

// ReadData reads a file of data in CmdStan's JSON format, as [ParseData] does.
func ReadData(path string) (map[string]any, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, failure.In("stan", err)
	}
	return ParseData(path, text)
}

// ParseData reads data in CmdStan's JSON format. The name is for messages.
//
// A number becomes an int if it is written as one, and otherwise a float64. An array becomes
// a []int if all its numbers do, and otherwise a []float64, or slices of those such as
// [][]float64. A tuple becomes a map[string]any with the keys "1", "2" and so on, and an array of tuples a []any.
func ParseData(name string, text []byte) (map[string]any, error) {
	variables, err := data.Parse(text)
	if err != nil {
		return nil, failure.Errorf("stan", "%s, %w", name, err)
	}
	return variables, nil
}

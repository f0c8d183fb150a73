package types_test

import (
	"fmt"

	"github.com/kurumi-mcmc/kurumi/internal/stan/types"
)

func ExampleType() {
	matrices := types.Type{Kind: types.Matrix, Dims: 2}
	pair := types.Type{Kind: types.Tuple, Fields: []types.Type{{Kind: types.Int}, matrices}}
	fmt.Println(pair)
	fmt.Println(matrices.Rank(), pair.Rank())
	// Output:
	// tuple(int, array[,] matrix)
	// 4 0
}

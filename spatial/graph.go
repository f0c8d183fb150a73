package spatial

import (
	"errors"
	"fmt"
	"slices"
)

// A graph has a node for each region.
type graph struct {
	from, to []int   // the ends of each edge, once
	pieces   [][]int // the nodes of each connected component
	pieceOf  []int
}

func newGraph(neighbours [][]int) (*graph, error) {
	if len(neighbours) == 0 {
		return nil, errors.New("there are no regions")
	}
	g := &graph{pieceOf: slices.Repeat([]int{-1}, len(neighbours))}
	for i, list := range neighbours {
		for k, j := range list {
			switch {
			case j < 0 || j >= len(neighbours):
				return nil, fmt.Errorf("region %d has the neighbour %d, but there are %d regions, counted from 0", i, j, len(neighbours))
			case j == i:
				return nil, fmt.Errorf("region %d is its own neighbour", i)
			case slices.Contains(list[:k], j):
				return nil, fmt.Errorf("region %d has the neighbour %d twice", i, j)
			case !slices.Contains(neighbours[j], i):
				return nil, fmt.Errorf("region %d has the neighbour %d, but %d does not have %d", i, j, j, i)
			case i < j:
				g.from = append(g.from, i)
				g.to = append(g.to, j)
			}
		}
	}
	for i := range neighbours {
		if g.pieceOf[i] < 0 {
			g.addPiece(i, neighbours)
		}
	}
	return g, nil
}

// addPiece searches breadth first.
func (g *graph) addPiece(first int, neighbours [][]int) {
	piece := []int{first}
	g.pieceOf[first] = len(g.pieces)
	for k := 0; k < len(piece); k++ {
		for _, j := range neighbours[piece[k]] {
			if g.pieceOf[j] < 0 {
				g.pieceOf[j] = len(g.pieces)
				piece = append(piece, j)
			}
		}
	}
	slices.Sort(piece)
	g.pieces = append(g.pieces, piece)
}

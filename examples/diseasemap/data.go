package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// A country is a set of hexagonal districts, one unit apart.
type country struct {
	names      []string
	x, y       []float64
	neighbours [][]int
	// expected are the cases that each district would have at the national rate.
	expected, cases []float64
	trueRisk        []float64
}

// simulateCountry makes a mainland and an island, with two areas of high risk and one of low.
func simulateCountry() country {
	r := rand.New(rand.NewPCG(1, 2))
	var c country
	for row := range 16 {
		for column := range 16 {
			x, y := float64(column)+float64(row%2)/2, float64(row)*math.Sqrt(3)/2
			if math.Hypot(x-6, y-7) > 5.8+0.7*math.Sin(x+y) && math.Hypot(x-13.5, y-1.7) > 1.2 {
				continue
			}
			bump := func(atX, atY, width float64) float64 {
				return math.Exp(-math.Pow(math.Hypot(x-atX, y-atY)/width, 2))
			}
			risk := math.Exp(0.9*bump(3, 9, 2.5) + 0.6*bump(9, 3, 2) - 0.7*bump(9, 10, 3) + 0.1*r.NormFloat64())
			expected := math.Exp(1.6 + 0.7*r.NormFloat64())
			c.names = append(c.names, fmt.Sprintf("%c%d", 'A'+row, column))
			c.x = append(c.x, x)
			c.y = append(c.y, y)
			c.trueRisk = append(c.trueRisk, risk)
			c.expected = append(c.expected, expected)
			c.cases = append(c.cases, distuv.Poisson{Lambda: expected * risk, Src: r}.Rand())
		}
	}
	c.findNeighbours()
	return c
}

func (c *country) findNeighbours() {
	c.neighbours = make([][]int, len(c.names))
	for i := range c.names {
		for j := range c.names {
			if i != j && math.Hypot(c.x[i]-c.x[j], c.y[i]-c.y[j]) < 1.1 {
				c.neighbours[i] = append(c.neighbours[i], j)
			}
		}
	}
}

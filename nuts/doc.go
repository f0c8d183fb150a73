// Package nuts is the No-U-Turn sampler (Hoffman and Gelman 2014), with
// multinomial sampling (Betancourt 2017), as a kernel for package hmc.
//
// It doubles a trajectory until that doubles back, and picks the next draw from
// it by weight. The tree knows no physics: it asks only for a point's neighbour,
// a point's weight, and whether the stretch between two points has turned.
package nuts

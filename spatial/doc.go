// Package spatial gives the regions of a map effects that are alike between neighbours.
//
// [ICAR] and [BYM2] take each region's list of neighbours, counted from 0. Each pair must be
// listed both ways, as GIS programs write them. The map may be in several pieces. Both return an
// effect for each region, which rows reach with Gather; a region needs no rows. Their priors are
// proper and normalised, so they can be simulated and have a marginal likelihood.
package spatial

// Package improper looks for a direction along which a log density does not fall away: a ray on
// which it holds up, or a ridge on which it is level.
//
// To a sampler that means infinite mass, and to an optimiser that there is no mode. Each brings the
// directions that it suspects. Being large or drifting proves nothing, since a posterior may have
// any scale, so every verdict comes from evaluating the density far out. No test moves the cursor.
package improper

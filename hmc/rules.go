package hmc

// This file has every constant of the automatic warm-up. docs/sampler.md gives the
// reasons, and what each rule is worth. Lengths are in iterations.

// rules are the constants that the ablation changes, to take away one rule at a time.
type rules struct {
	// Initial optimisation. A mode is left out if it lies below another by
	// ModeGap + 2·dim, and by the log of any greater volume that it has.
	ModeGap float64
	// Modes whose log densities are within RivalGap are shared out among the chains.
	RivalGap   float64
	HoldScales bool

	// Windows of fitting.
	ForgetDrift bool // drop the draws made on the way in
	ShortTrees  bool // while the history is short
	// Beyond leastDraws, the last fit rests on up to MisfitDraws more as the posterior
	// departs from normal, on DimDraws·dim more if every correlation is fitted, and on
	// up to SlowDraws in all to give the slowest coordinate effectiveDraws.
	MisfitDraws, DimDraws, SlowDraws float64

	// A direction is stiff if its gradients have StiffRatio times the variance that
	// chance gives the largest of the others.
	StiffRatio float64
	// HeldOutNoise is the factor by which a few held-out draws may misjudge a variance.
	HeldOutNoise float64

	// MaxStep keeps a trajectory from striding over a whole turn of the whitened
	// posterior. Three rotating steps of this size make half a turn.
	MaxStep float64
	// After a refit, the step size counts as resting on at most StepTrust of the history.
	// It is found afresh after a fit with less misfit than CloseMisfit.
	StepTrust, CloseMisfit float64
	// The rotating integrator is used if it leaves less than this share of leapfrog's error.
	RotationShare float64
	// The minimum trajectory length is TimePerWidth·(width - 1/2), where width is the
	// largest sd of a coordinate over the metric's own.
	TimePerWidth float64

	// A step may be halved so many times. One that cannot be retraced lowers its
	// trajectory's acceptance rate, as adaptation sees it, by CutPenalty.
	Halvings   int
	CutPenalty float64

	// The search for tails gives up after TailPatience iterations' worth of gradients.
	TailPatience float64
	// Quarter turns are tried below this misfit.
	TurnMisfit float64
}

var defaultRules = rules{
	ModeGap:    5,
	RivalGap:   30,
	HoldScales: true,

	ForgetDrift: true,
	ShortTrees:  true,
	MisfitDraws: 110,
	DimDraws:    1,
	SlowDraws:   500,

	StiffRatio:   4,
	HeldOutNoise: 1.5,

	MaxStep:       1.1,
	StepTrust:     0.2,
	CloseMisfit:   0.01,
	RotationShare: 0.5,
	TimePerWidth:  3.5,

	Halvings:   7,
	CutPenalty: 6,

	TailPatience: 12,
	TurnMisfit:   0.05,
}

// Initial optimisation.
const (
	climbMemory = 6   // secant pairs kept
	climbSteps  = 150 // at most, in one round
	climbRounds = 10
	climbLag    = 4   // a round ends when this many steps gained little
	steepShare  = 0.2 // of the steepest scale's slope, for another to be held too
	valleyDepth = 1   // in log density, between two modes
	// A mode is tested for rounding by a nudge of its steepest coordinate that should lose nudgeFall.
	// That is no longer than longestNudge, and no shorter than shortestNudge of the coordinate.
	nudgeFall, longestNudge, shortestNudge = 0.02, 1e-4, 1e-12
	nudgeShrinkage                         = 8 // for a nudge that fell too far
)

// Recalling an earlier chain. Its draws serve if the posterior has moved by under recalledShift sds,
// and its variance by under a factor of recalledRatio. Its steps serve if their acceptance rate is
// within recalledSlack of the target.
const recalledShift, recalledRatio, recalledSlack = 1, 2.0, 0.1

// Windows of fitting.
const (
	shortestWindow = 10
	windowGrowth   = 0.6 // a window's length over the history's
	fittingLimit   = 1500
	// The history is this long when the chain seems to have arrived, and when its
	// statistics can be trusted.
	arrivedDraws, trustedDraws = 25, 50
	// The least history for a last fit: at first, and after poor draws.
	leastDraws, retunedDraws = 25, 400
	effectiveDraws           = 20
	// A first draw is a stray if it lies so many sds from the latest.
	straySDs = 12
	// maxWidth bounds how far a slow coordinate can lengthen trajectories.
	maxWidth = 20
)

// The metric.
const (
	// spareDraws beyond the dimension are needed to tell how good a dense fit is.
	spareDraws = 5
	// Noise in the log eigenvalues below this is not worth finding them to remove.
	slightNoise = 0.15
	// A fit closer than deflationMisfit has nothing to gain from deflation.
	deflationMisfit = 1e-3
	mostStiff       = 24
	deflationRounds = 3
)

// The step.
const (
	// Its size settles over frozenShare of the warm-up, with the metric frozen.
	frozenShare    = 0.15
	shortestFrozen = 40
	errorMemory    = 50 // the iterations over which energy errors are averaged
	// A step is refined if it changes the energy by more than this.
	energyTolerance = 4
)

// Tails. Distances along a line are in standard deviations of the core, given the
// other coordinates.
const (
	// A line is read at tailStart·tailRatio^k, out to tailEnd.
	tailStart, tailRatio, tailEnd = 8, 3, 1e9
	// Once the log density has fallen by tailFloor, a level shelf would have to be
	// a million wide to matter.
	tailFloor = 20
	// A tail matters if it adds tailVariance to the core's, counting no distance as
	// over tailFar. So it must hold a mass of 1 in 2,000 however far out it is.
	tailVariance, tailFar = 0.5, 30
	mostTails, mostLines  = 256, 16
	// A coordinate is tied to others if its sd is tiedWidth times its sd given them.
	tiedWidth = 1.5
	// A retuned chain searches tailEffort times as long.
	tailEffort = 8
)

// Quarter turns.
const trialLength = 20

// turnAccept is the acceptance rate that turns of so many steps must reach to
// beat the next longer choice.
var turnAccept = [maxTurnSteps + 1]float64{1: 0.93, 2: 0.88, 3: 0.93}

package hmc

// rules holds the constants of the automatic warm-up. docs/sampler.md gives the
// reasons, and what each rule is worth. Lengths are in iterations.
type rules struct {
	// Initial optimisation. A mode is left out if it lies below another by
	// ModeGap + ModeGapPerDim·dim, and by the log of any greater volume that it has.
	ModeGap, ModeGapPerDim float64
	// Modes whose log densities are within RivalGap are shared out among the chains.
	RivalGap   float64
	HoldScales bool

	// Windows of fitting.
	ShortestWindow int
	WindowGrowth   float64 // a window's length over the history's
	ForgetDrift    bool    // drop draws made on the way in
	OptimiseAgain  bool    // where a window shows that the chain is still far out
	ShortTrees     bool    // while the history is short
	// The history is this long when the chain seems to have arrived, and when its
	// statistics can be trusted.
	ArrivedDraws, TrustedDraws int

	// The history that the last fit rests on: at least LeastDraws, and RetunedDraws
	// after poor draws; up to MisfitDraws more as the posterior departs from normal,
	// up to LongTreeDraws while trees are long, and up to SlowDraws to give the
	// slowest coordinate EffectiveDraws.
	LeastDraws, RetunedDraws              float64
	MisfitDraws, LongTreeDraws, SlowDraws float64
	EffectiveDraws                        float64
	FittingLimit                          int

	// The metric's diagonal is also fitted without the few directions that stand out.
	Deflate  bool
	Validate bool

	// The step size settles over FrozenShare of the warm-up, with the metric frozen.
	FrozenShare    float64
	ShortestFrozen int
	// MaxStep keeps a trajectory from striding over a whole turn of the whitened
	// posterior. Three rotating steps of this size make half a turn.
	MaxStep float64
	// The rotating integrator is used if it leaves less than this share of leapfrog's error.
	RotationShare float64
	// The minimum trajectory length is TimePerWidth·(width - 1/2), where width is the
	// largest sd of a coordinate over the metric's own.
	TimePerWidth float64

	// A step is refined if it changes the energy by over Tolerance. One that cannot be
	// retraced lowers its trajectory's acceptance rate, as adaptation sees it, by CutPenalty.
	Tolerance  float64
	Halvings   int
	CutPenalty float64

	// The search for tails gives up after TailPatience·(steps an iteration) lines without one.
	TailPatience float64

	// Quarter turns are tried below this misfit, for TrialLength iterations each.
	TurnMisfit  float64
	TrialLength int
}

// defaultRules changes only in the ablation, which takes them away one at a time.
var defaultRules = rules{
	ModeGap:       5,
	ModeGapPerDim: 2,
	RivalGap:      30,
	HoldScales:    true,

	ShortestWindow: 10,
	WindowGrowth:   0.6,
	ForgetDrift:    true,
	OptimiseAgain:  true,
	ShortTrees:     true,
	ArrivedDraws:   25,
	TrustedDraws:   50,

	LeastDraws:     25,
	RetunedDraws:   400,
	MisfitDraws:    110,
	LongTreeDraws:  600,
	SlowDraws:      500,
	EffectiveDraws: 20,
	FittingLimit:   1500,

	Deflate:  true,
	Validate: true,

	FrozenShare:    0.15,
	ShortestFrozen: 40,
	MaxStep:        1.1,
	RotationShare:  0.5,
	TimePerWidth:   3.5,

	Tolerance:  4,
	Halvings:   7,
	CutPenalty: 6,

	TailPatience: 12,

	TurnMisfit:  0.05,
	TrialLength: 20,
}

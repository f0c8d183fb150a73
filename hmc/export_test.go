package hmc

// Rules lets the ablation change the warm-up of every chain made afterwards.
var Rules = &defaultRules

// The tests build tunings by hand.
type (
	Tail   = wideTail
	Tuning = kernelTuning
	Metric = linearMetric
)

const (
	AxisTail   = axisTail
	LineTail   = lineTail
	RadialTail = radialTail
)

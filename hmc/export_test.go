package hmc

// Rules lets the ablation change the warm-up of every chain made afterwards.
var Rules = &defaultRules

package main

import (
	"math"
	"math/rand/v2"
)

var channelNames = []string{"tv", "radio", "search", "social", "print"}

// truth is what the sales are simulated from, by channel.
var truth = map[string][]float64{
	"decay":      {0.7, 0.5, 0.2, 0.4, 0.6},
	"half":       {2, 1.2, 0.8, 1, 1.5},
	"shape":      {2, 1.5, 1, 1.2, 1.8},
	"log_effect": {0.7, -0.2, 0.5, 0, -0.9},
}

// A market has spend by week, region and channel, and sales by week and region.
type market struct {
	weeks, regions int
	spend, sales   []float64
	// gain is what the plan would truly have added to a region's weekly sales.
	gain float64
}

// plan moves all of print's budget to search.
func (d market) plan() []float64 {
	const search, printed = 2, 4
	moved := append([]float64(nil), d.spend...)
	for at := 0; at < len(moved); at += len(channelNames) {
		moved[at+search] += moved[at+printed]
		moved[at+printed] = 0
	}
	return moved
}

func season(week int) float64 { return math.Sin(2 * math.Pi * float64(week) / 52) }

func simulateMarket(regions, weeks int) market {
	r := rand.New(rand.NewPCG(1, 2))
	channels := len(channelNames)
	d := market{weeks: weeks, regions: regions, spend: make([]float64, weeks*regions*channels)}
	for i := range d.spend {
		if r.Float64() > 0.4 { // Otherwise the channel is dark that week.
			d.spend[i] = math.Exp(0.7*r.NormFloat64() - 0.3)
		}
	}
	effects, base := make([]float64, regions*channels), make([]float64, regions)
	for i := range effects {
		effects[i] = math.Exp(truth["log_effect"][i%channels] + 0.25*r.NormFloat64())
	}
	for i := range base {
		base[i] = 5 + r.NormFloat64()
	}
	actual, planned := mediaSales(d.spend, effects), mediaSales(d.plan(), effects)
	for i, media := range actual {
		d.sales = append(d.sales, base[i%regions]+0.5*season(i/regions)+media+0.3*r.NormFloat64())
		d.gain += (planned[i] - media) / float64(len(actual))
	}
	return d
}

// mediaSales returns what some spend sells in each week and region.
func mediaSales(spend, effects []float64) []float64 {
	channels := len(channelNames)
	stock, sales := make([]float64, len(effects)), make([]float64, len(spend)/channels)
	for i, amount := range spend {
		c, cell := i%channels, i%len(effects)
		stock[cell] = amount + truth["decay"][c]*stock[cell]
		power := math.Pow(stock[cell]/truth["half"][c], truth["shape"][c])
		sales[i/channels] += effects[cell] * power / (1 + power)
	}
	return sales
}

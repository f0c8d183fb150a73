package main

import (
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

var depots = []string{"Kyoto", "Nara", "Kobe", "Osaka"}

type delivery struct {
	Depot   string  `json:"depot"`
	Km      float64 `json:"km"`
	Minutes float64 `json:"minutes"`
}

func deliveryModel(deliveries []delivery) (*model.Model, error) {
	var from []int
	var km, minutes []float64
	for _, d := range deliveries {
		depot := slices.Index(depots, d.Depot)
		if depot < 0 {
			return nil, fmt.Errorf("there is no depot %q", d.Depot)
		}
		if d.Km <= 0 || d.Minutes <= 0 { // as when a key is left out or mistyped
			return nil, fmt.Errorf("a delivery from %s has km %v and minutes %v; both must be positive", d.Depot, d.Km, d.Minutes)
		}
		from = append(from, depot)
		km = append(km, d.Km)
		minutes = append(minutes, d.Minutes)
	}
	m := model.New()
	depot := m.Dim("depot", depots)
	loading := m.Param("loading", dist.Normal(m.Param("usual", dist.Normal(10, 10)), m.Param("spread", dist.HalfNormal(5))), depot)
	driving := m.Param("pace", dist.Normal(2, 2)).Mul(m.Data("km", km))
	expected := loading.Gather(m.Index("from", depot, from)).Add(driving)
	m.Observe("minutes", dist.Normal(expected, m.Param("sigma", dist.HalfNormal(10))), minutes)
	return m, m.Err()
}

package main

import (
	"strconv"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/model"
)

func numbered(count int) (labels []string) {
	for i := range count {
		labels = append(labels, strconv.Itoa(i+1))
	}
	return labels
}

func mixModel(d market) *model.Model {
	m := model.New()
	week, region, channel := m.Dim("week", numbered(d.weeks)), m.Dim("region", numbered(d.regions)), m.Dim("channel", channelNames)
	seasons := make([]float64, d.weeks)
	for t := range seasons {
		seasons[t] = season(t)
	}

	decay := m.Param("decay", dist.Beta(2, 2), channel)
	half := m.Param("half", dist.LogNormal(0, 0.5), channel)
	shape := m.Param("shape", dist.LogNormal(0.3, 0.4), channel)
	typical := m.Param("log_effect", dist.Normal(0, 1), channel)
	effect := m.Param("effect", dist.LogNormal(typical, m.Param("effect_spread", dist.HalfNormal(0.5))), region, channel)
	base := m.Param("base", dist.Normal(m.Param("base_mean", dist.Normal(5, 3)), m.Param("base_spread", dist.HalfNormal(2))), region)
	seasonal := m.Param("seasonal", dist.Normal(0, 1)).Mul(m.Array("season", seasons, week))

	// media gives the sales that some spend brings, by week and region.
	media := func(spend autodiff.Expr) autodiff.Expr {
		stock := autodiff.Scan(func(stock autodiff.Expr, spent ...autodiff.Expr) autodiff.Expr {
			return spent[0].Add(decay.Mul(stock))
		}, spend.At(0).Scale(0), spend)
		power := stock.Div(half).Pow(shape)
		return power.Div(power.Shift(1)).Mul(effect).SumOver(channel)
	}
	actual := media(m.Array("spend", d.spend, week, region, channel))
	m.Observe("sales", dist.Normal(actual.Add(base).Add(seasonal), m.Param("sigma", dist.HalfNormal(1))), d.sales, week, region)
	m.Derived("gain", media(m.Array("plan", d.plan(), week, region, channel)).Sub(actual).Mean())
	return m
}

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// A study has a table of doses and a table of blood samples.
type study struct {
	patients []string

	dosed          []int
	doseHour, dose []float64 // mg

	sampled        []int
	hour, measured []float64 // mg/L
}

var truth = map[string]float64{
	"absorption": 1.2, "half": 5, "noise": 0.1,
	"volume_typical": 35, "volume_spread": 0.2, "capacity_typical": 40, "capacity_spread": 0.3,
}

// simulateStudy gives each of eight patients two doses, twelve hours apart.
func simulateStudy() study {
	random := rand.New(rand.NewPCG(1, 2))
	around := func(typical, spread float64) float64 { return typical * math.Exp(spread*random.NormFloat64()) }
	var s study
	for patient := range 8 {
		volume := around(truth["volume_typical"], truth["volume_spread"])
		capacity := around(truth["capacity_typical"], truth["capacity_spread"])
		dose := 150 * float64(1+patient%4)
		s.patients = append(s.patients, fmt.Sprintf("P%d", patient+1))
		s.dosed = append(s.dosed, patient, patient)
		s.doseHour = append(s.doseHour, 0, 12)
		s.dose = append(s.dose, dose, dose)
		for _, hour := range []float64{0.5, 1, 2, 4, 8, 12, 14, 24} {
			s.sampled = append(s.sampled, patient)
			s.hour = append(s.hour, hour)
			s.measured = append(s.measured, around(trueConcentration(hour, dose, volume, capacity), truth["noise"]))
		}
	}
	return s
}

// trueConcentration takes Euler steps of a thousandth of an hour.
func trueConcentration(hour, dose, volume, capacity float64) float64 {
	const perHour = 1000
	gut, body := 0.0, 0.0
	for step := range int(hour * perHour) {
		if step%(12*perHour) == 0 {
			gut += dose
		}
		absorbed := truth["absorption"] * gut / perHour
		gut -= absorbed
		body += absorbed - capacity*body/(truth["half"]*volume+body)/perHour
	}
	return body / volume
}

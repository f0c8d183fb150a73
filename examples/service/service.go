package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/kurumi-mcmc/kurumi/diagnostics"
	"github.com/kurumi-mcmc/kurumi/mcmc"
	"github.com/kurumi-mcmc/kurumi/model"
	"github.com/kurumi-mcmc/kurumi/predict"
	"github.com/kurumi-mcmc/kurumi/trace"
)

const largestBody = 1 << 20

type service struct {
	fit atomic.Pointer[predict.Fit] // Predictions read only this, so they never wait for a refit.

	refitting  sync.Mutex
	deliveries []delivery
	draws      *trace.Trace
}

func (s *service) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /deliveries", endpoint(s.refit))
	mux.Handle("GET /minutes", endpoint(s.predict))
	return http.MaxBytesHandler(mux, largestBody)
}

// refit adds deliveries, and answers with the new summary. If it fails, nothing changes.
func (s *service) refit(r *http.Request) (status int, answer any) {
	var posted []delivery
	if err := json.NewDecoder(r.Body).Decode(&posted); err != nil {
		return http.StatusBadRequest, err
	}
	s.refitting.Lock()
	defer s.refitting.Unlock()
	deliveries := slices.Concat(s.deliveries, posted)
	m, err := deliveryModel(deliveries)
	if err != nil {
		return http.StatusBadRequest, err
	}
	draws, err := mcmc.Sample(r.Context(), m, mcmc.Options{Earlier: s.draws, Seed: uint64(len(deliveries))})
	if err != nil {
		return http.StatusUnprocessableEntity, err
	}
	fit, err := predict.NewFit(m, draws)
	if err != nil {
		return http.StatusInternalServerError, err
	}
	s.deliveries, s.draws = deliveries, draws
	s.fit.Store(fit)
	return http.StatusOK, diagnostics.Summarize(draws)
}

// predict answers with the interval of one delivery's time.
func (s *service) predict(r *http.Request) (status int, answer any) {
	fit := s.fit.Load()
	if fit == nil {
		return http.StatusServiceUnavailable, errors.New("no deliveries have been posted")
	}
	km, err := strconv.ParseFloat(r.FormValue("km"), 64)
	if err != nil {
		return http.StatusBadRequest, fmt.Errorf("km must be a number, not %q", r.FormValue("km"))
	}
	prediction, err := fit.Predict(predict.Options{StrictLabels: true},
		model.Set("depot", []string{r.FormValue("depot")}), model.Set("from", []int{0}), model.Set("km", []float64{km}))
	if err != nil {
		return http.StatusBadRequest, err
	}
	intervals, err := prediction.Intervals(r.Context(), "minutes", 0.9)
	if err != nil {
		return http.StatusUnprocessableEntity, err
	}
	return http.StatusOK, intervals[0]
}

// An endpoint's answer is sent as JSON.
type endpoint func(*http.Request) (status int, answer any)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, answer := e(r)
	if err, failed := answer.(error); failed {
		answer = map[string]string{"error": err.Error()}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if err := json.NewEncoder(w).Encode(answer); err != nil {
		log.Print(err)
	}
}

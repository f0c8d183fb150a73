package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kurumi-mcmc/kurumi/autodiff"
	"github.com/kurumi-mcmc/kurumi/dist"
	"github.com/kurumi-mcmc/kurumi/internal/display/phrase"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/family"
	"github.com/kurumi-mcmc/kurumi/internal/modelling/target"
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
	"github.com/kurumi-mcmc/kurumi/trace"
)

var families = family.Of[dist.Distribution, dist.Support, dist.LocationScale]()

// fewestRows is the least that can be checked.
const fewestRows = 8

// A subject is a vector of responses that are independent given the parameters.
type subject struct {
	name  string
	sites []target.Site // end to end
	// An argument of dist either has a row for each response, or is shared by all.
	dist       dist.Distribution
	responses  []float64
	weights    []float64 // nil if all are 1; 0 for a response that is missing
	predictors []Predictor
	unfit      error // why it cannot be checked
}

// subjectsOf returns one for each observation and likelihood term, but joins short observations of one family.
func subjectsOf(d target.Definition) (subjects []*subject) {
	var short []*subject
	for _, site := range d.Sites {
		s := &subject{name: site.Name, sites: []target.Site{site}}
		switch {
		case site.Kind == target.LikelihoodTerm:
			s.unfit = errors.New("a log-likelihood term has no distribution")
		case site.Kind != target.Observation:
			continue
		case site.Dist.Rank() > 0:
			s.unfit = fmt.Errorf("%s ties its values together", site.Dist.Name())
		case site.Value.Shape().Size() < fewestRows:
			if at := slices.IndexFunc(short, func(o *subject) bool { return areAlike(o.sites[0], site) }); at >= 0 {
				short[at].sites = append(short[at].sites, site)
				continue
			}
			short = append(short, s)
		}
		subjects = append(subjects, s)
	}
	for _, s := range subjects {
		if s.unfit == nil {
			s.unfit = s.flatten()
		}
	}
	return subjects
}

// areAlike reports whether two observations have one family, whose arguments are single numbers.
func areAlike(a, b target.Site) bool {
	return families.SameFamily(a.Dist, b.Dist) && !hasVectorArgument(a.Dist)
}

func hasVectorArgument(d dist.Distribution) bool {
	for i := range d.Args() {
		if families.ArgRank(d, i) > 0 {
			return true
		}
	}
	return false
}

// flatten lays the sites' elements end to end.
func (s *subject) flatten() error {
	pieces := make([][]autodiff.Expr, len(s.sites[0].Dist.Args()))
	for _, site := range s.sites {
		if err := s.addResponses(site); err != nil {
			return err
		}
		d := site.Dist.Expand(site.Value)
		for i, arg := range d.Args() {
			rank := families.ArgRank(d, i)
			isShared := len(arg.Shape()) <= rank
			switch {
			case len(s.sites) == 1 && (isShared || len(site.Dims) == 1):
			case rank == 0:
				arg = arg.Expand(site.Value).Reshape(-1)
			default:
				arg = arg.Reshape(slices.Concat([]int{site.Value.Shape().Size()}, arg.Shape()[len(arg.Shape())-rank:])...)
			}
			pieces[i] = append(pieces[i], arg)
		}
	}
	args := make([]autodiff.Expr, len(pieces))
	for i, parts := range pieces {
		args[i] = parts[0]
		if len(parts) > 1 {
			args[i] = autodiff.Concat(parts...)
		}
	}
	if vec.AllEqual(s.weights) && len(s.weights) > 0 && s.weights[0] == 1 {
		s.weights = nil
	}
	s.dist = families.WithArgs(s.sites[0].Dist, args...)
	return s.dist.Err()
}

func (s *subject) addResponses(site target.Site) error {
	responses, err := site.Responses.Eval()
	weights, weightsErr := site.Weights.Expand(site.Value).Eval()
	if err := cmp.Or(err, weightsErr); err != nil {
		return errors.New("its responses or weights depend on parameters")
	}
	if len(site.Imputed) == len(responses) {
		return errors.New("it has no responses")
	}
	known := responses[slices.IndexFunc(responses, vec.Finite)]
	for _, at := range site.Imputed {
		responses[at] = known
		weights[at] = 0
	}
	if s.responses == nil {
		s.responses, s.weights = responses, weights
		return nil
	}
	s.responses = append(s.responses, responses...)
	s.weights = append(s.weights, weights...)
	return nil
}

func (s *subject) weight(row int) float64 {
	if s.weights == nil {
		return 1
	}
	return s.weights[row]
}

func (s *subject) isDiscrete() bool { return s.dist.Support().Discrete }

// largest returns the most that each response may be, or nil if the data do not say.
func (s *subject) largest() []float64 {
	bounds, _ := s.dist.Support().Upper.Eval()
	if len(bounds) == 0 || !vec.AllFinite(bounds) {
		return nil
	}
	return bounds
}

// isBinary reports whether the responses have two possible values, so that a mean is all there is to them.
func (s *subject) isBinary() bool {
	bounds := s.largest()
	return s.isDiscrete() && bounds != nil && slices.Max(bounds) <= 1
}

// isCategorical reports whether the responses pick from a list, whose numbers are only labels or ranks.
func (s *subject) isCategorical() bool {
	return s.isDiscrete() && s.largest() != nil && hasVectorArgument(s.dist)
}

// isUnordered reports whether the responses are categories that have only their probabilities, and no latent scale.
func (s *subject) isUnordered() bool { return s.isCategorical() && len(s.dist.Args()) == 1 }

// isCount reports whether the responses are counts from 0, none of them censored.
func (s *subject) isCount() bool {
	lower, _ := s.dist.Support().Lower.Eval()
	return s.isDiscrete() && len(lower) > 0 && slices.Min(lower) == 0 && !s.isBinary() && !s.isCategorical() && !families.IsMarked(s.dist)
}

func (s *subject) label() string {
	if len(s.sites) > 1 {
		return fmt.Sprintf("%s and %d like it", phrase.Printable(s.name), len(s.sites)-1)
	}
	return phrase.Printable(s.name)
}

// where names rows as elements of their sites.
func (s *subject) where(rows []int) string {
	var named phrase.Suspects
	for _, row := range rows {
		for _, site := range s.sites {
			v := trace.Variable{Name: site.Name, Dims: site.Dims}
			if row < v.Size() {
				named.Add(v.ElementName(row))
				break
			}
			row -= v.Size()
		}
	}
	return named.List()
}

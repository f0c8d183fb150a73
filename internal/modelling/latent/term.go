package latent

import (
	"github.com/kurumi-mcmc/kurumi/internal/numeric/vec"
)

// A term is scale·data[r]·atom[r]·x[effect[r]] in each row r. A form, which is a sum of terms, is a
// vector that is affine in the effects x. A scalar's form has nothing by row, so it fits any length.
type term struct {
	scale        float64
	data         []float64 // nil for ones
	atom, effect lookup
}

// offset is the effect of a term that has none.
const offset = -1

var (
	ones     = uniform(one)
	noEffect = uniform(offset)
)

func constant(value float64) term { return term{scale: value, atom: ones, effect: noEffect} }

// A lookup has a number for each row: table[0] if that is all, or else table[r], or table[via[r]].
// Lookups through one via show that their rows fall into groups, with no need to compare rows.
type lookup struct{ table, via []int32 }

func uniform(number int32) lookup { return lookup{table: []int32{number}} }

func (l lookup) uniform() bool { return len(l.table) == 1 }

func (l lookup) is(number int32) bool { return l.uniform() && l.table[0] == number }

func (l lookup) at(row int) int32 {
	if l.via != nil {
		row = int(l.via[row])
	}
	return l.inGroup(row)
}

func (l lookup) inGroup(group int) int32 {
	if l.uniform() {
		return l.table[0]
	}
	return l.table[group]
}

func (l lookup) groupedAs(other lookup) bool {
	return len(l.table) == len(other.table) && identify(l.via) == identify(other.via)
}

func (l lookup) equals(other lookup) bool {
	if l.uniform() {
		return other.is(l.table[0])
	}
	return l.groupedAs(other) && identify(l.table) == identify(other.table)
}

// An identity stands for a slice's memory.
type identity struct {
	first  *int32
	length int
}

func identify(numbers []int32) identity {
	if len(numbers) == 0 {
		return identity{}
	}
	return identity{&numbers[0], len(numbers)}
}

func (t term) coefficient(row int) float64 {
	if t.data == nil {
		return t.scale
	}
	return t.scale * t.data[row]
}

// row returns one row as a scalar.
func (t term) row(r int) term {
	return term{scale: t.coefficient(r), atom: uniform(t.atom.at(r)), effect: uniform(t.effect.at(r))}
}

// slice returns a run of rows.
func (t term) slice(from, length int) term {
	if length == 1 {
		return t.row(from)
	}
	if t.data != nil {
		t.data = t.data[from:][:length]
	}
	for _, l := range []*lookup{&t.atom, &t.effect} {
		if l.via != nil {
			l.via = l.via[from:][:length]
		} else if !l.uniform() {
			l.table = l.table[from:][:length]
		}
	}
	return t
}

// An algebra does the arithmetic of terms.
type algebra struct {
	*atoms
	*effort
	composed map[[2]identity][]int32
}

// gather returns the rows at an index.
func (a *algebra) gather(t term, index []int32) term {
	if len(index) == 1 {
		return t.row(int(index[0]))
	}
	if t.data != nil {
		a.spend(len(index), elementWork)
		gathered := make([]float64, len(index))
		vec.Gather(gathered, t.data, index)
		t.data = gathered
	}
	for _, l := range []*lookup{&t.atom, &t.effect} {
		if !l.uniform() {
			l.via = a.compose(l.via, index)
		}
	}
	return t
}

func (a *algebra) compose(via, index []int32) []int32 {
	if via == nil {
		return index
	}
	key := [2]identity{identify(via), identify(index)}
	if a.composed[key] == nil {
		a.spend(len(index), elementWork)
		both := make([]int32, len(index))
		for r, at := range index {
			both[r] = via[at]
		}
		a.composed[key] = both
	}
	return a.composed[key]
}

// times multiplies a term by one with no effect.
func (a *algebra) times(t, factor term, rows int) term {
	t.scale *= factor.scale
	t.atom = a.atomProducts(t.atom, factor.atom, rows)
	switch {
	case t.data == nil:
		t.data = factor.data
	case factor.data != nil:
		a.spend(rows, elementWork)
		product := make([]float64, rows)
		vec.Mul(product, t.data, factor.data)
		t.data = product
	}
	return t
}

func (a *algebra) atomProducts(x, y lookup, rows int) lookup {
	switch {
	case x.is(one):
		return y
	case y.is(one):
		return x
	case x.uniform():
		x, y = y, x
	}
	result, read := lookup{via: x.via}, lookup.inGroup
	if y.uniform() || x.groupedAs(y) {
		rows = len(x.table)
	} else {
		result.via, read = nil, lookup.at
	}
	if !a.spend(rows, entryWork) {
		return x
	}
	result.table = make([]int32, rows)
	for r := range result.table {
		result.table[r] = a.product(read(x, r), read(y, r))
	}
	return result
}

// plus adds two forms, and joins terms that differ only in their coefficients.
func (a *algebra) plus(x, y []term, rows int) []term {
	if len(x) < len(y) {
		x, y = y, x
	}
	sum := append(make([]term, 0, len(x)+len(y)), x...)
	if !a.spend(len(x)*len(y), elementWork) {
		return sum
	}
next:
	for _, t := range y {
		for i := range sum {
			if u := &sum[i]; u.effect.equals(t.effect) && u.atom.equals(t.atom) {
				a.absorb(u, t, rows)
				continue next
			}
		}
		sum = append(sum, t)
	}
	return sum
}

func (a *algebra) absorb(into *term, t term, rows int) {
	if into.data == nil && t.data == nil {
		into.scale += t.scale
		return
	}
	a.spend(rows, elementWork)
	data := make([]float64, rows)
	for r := range data {
		data[r] = into.coefficient(r) + t.coefficient(r)
	}
	into.scale, into.data = 1, data
}

// join puts forms of the given lengths end to end.
func (a *algebra) join(parts [][]term, lengths []int) []term {
	width, rows := 0, 0
	for k, part := range parts {
		width = max(width, len(part))
		rows += lengths[k]
	}
	if !a.spend(width*rows, 3*elementWork) {
		return nil
	}
	joined, padding := make([]term, width), constant(0)
	for j := range joined {
		t := term{1, make([]float64, 0, rows), lookup{table: make([]int32, 0, rows)}, lookup{table: make([]int32, 0, rows)}}
		for k, part := range parts {
			from := padding
			if j < len(part) {
				from = part[j]
			}
			for r := range lengths[k] {
				t.data = append(t.data, from.coefficient(r))
				t.atom.table = append(t.atom.table, from.atom.at(r))
				t.effect.table = append(t.effect.table, from.effect.at(r))
			}
		}
		joined[j] = t
	}
	return joined
}

// total adds up the rows of a form.
func (a *algebra) total(form []term, rows int) []term {
	if !a.spend(len(form)*rows, entryWork) {
		return nil
	}
	sum, places := []term{}, map[[2]int32]int{}
	for _, t := range form {
		for r := range rows {
			key := [2]int32{t.effect.at(r), t.atom.at(r)}
			if at, seen := places[key]; seen {
				sum[at].scale += t.coefficient(r)
				continue
			}
			if len(sum) == mostTerms {
				return nil
			}
			places[key] = len(sum)
			sum = append(sum, t.row(r))
		}
	}
	return sum
}

// An addend is one part of a row that is a sum: weight times a row of a form.
type addend struct {
	row    int32
	weight float64
}

// combine returns the form whose row r is the sum of addends[r].
func (a *algebra) combine(form []term, addends [][]addend) []term {
	width := 0
	for _, row := range addends {
		width = max(width, len(row))
	}
	if width*len(form) > mostTerms || !a.spend(width*len(addends), 2*elementWork) {
		return nil
	}
	combined := []term{}
	for k := range width {
		index, weights := make([]int32, len(addends)), constant(1)
		weights.data = make([]float64, len(addends))
		for r, row := range addends {
			if k < len(row) {
				index[r], weights.data[r] = row[k].row, row[k].weight
			}
		}
		for _, t := range form {
			combined = append(combined, a.times(a.gather(t, index), weights, len(index)))
		}
	}
	return combined
}

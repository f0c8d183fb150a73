package dist

// along returns, for each axis of argument i, the axis of a value of the given rank
// that it runs along. It is −1 for one that runs along none, as the categories of
// [Categorical] do.
func (d Distribution) along(i, rank int) []int {
	if d.Err() != nil || i < 0 || i >= len(d.args) {
		return nil
	}
	return d.family.along(d.args, i, rank)
}

func (f *Family) along(p []Expr, i, rank int) (axes []int) {
	startsSeries := f.following != nil && f.labels == nil
	for _, c := range f.parts {
		if c.from <= i && i < c.from+len(c.Params) && !startsSeries {
			return c.along(c.args(p), i-c.from, rank)
		}
	}
	batch, event := f.Params[i].split(p[i])
	for k := range batch {
		axes = append(axes, rank-f.Rank-len(batch)+k)
	}
	last := rank - 1
	if f.Rank == 0 || f.event != nil {
		last = -1
	}
	for range event {
		axes = append(axes, last)
	}
	return axes
}

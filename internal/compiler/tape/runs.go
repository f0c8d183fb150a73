package tape

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// run is a stretch of an index that stays at one position or rises by one, as
// the index of data sorted by group does.
type run struct {
	first, count int32
	rising       bool
}

// longRun is the length from which a kernel beats a loop over elements.
const longRun = 12

// findRuns splits each tile of an index into runs. It returns nil if they are
// too short to gain by.
func findRuns(at []int32, tile int) [][]run {
	var tiles [][]run
	budget := len(at) / 4
	for lo := 0; lo < len(at); lo += tile {
		var runs []run
		for rest := at[lo:min(lo+tile, len(at))]; len(rest) > 0; budget-- {
			if budget == 0 {
				return nil
			}
			r := run{first: rest[0], count: 1, rising: len(rest) > 1 && rest[1] == rest[0]+1}
			for int(r.count) < len(rest) && rest[r.count] == r.next() {
				r.count++
			}
			runs, rest = append(runs, r), rest[r.count:]
		}
		tiles = append(tiles, runs)
	}
	return tiles
}

func (r run) next() int32 {
	if r.rising {
		return r.first + r.count
	}
	return r.first
}

func gatherRuns(dst, source []float64, runs []run) {
	for _, r := range runs {
		part := dst[:r.count]
		switch {
		case r.rising:
			copy(part, source[r.first:])
		case r.count >= longRun:
			vec.Fill(part, source[r.first])
		default:
			v := source[r.first]
			for i := range part {
				part[i] = v
			}
		}
		dst = dst[r.count:]
	}
}

func scatterRuns(total, source []float64, runs []run) {
	for _, r := range runs {
		part := source[:r.count]
		switch {
		case r.rising:
			into := total[r.first:][:r.count]
			vec.Add(into, into, part)
		case r.count >= longRun:
			total[r.first] += vec.Sum(part)
		default:
			sum := 0.0
			for _, v := range part {
				sum += v
			}
			total[r.first] += sum
		}
		source = source[r.count:]
	}
}

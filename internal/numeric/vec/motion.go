package vec

// The sampler's kernels work on phase points, so that one call does half a leapfrog step.

// PhaseRuns is the number of vectors in a phase point.
const PhaseRuns = 5

const (
	lineLength  = 8
	tileColumns = 4
)

// Padded rounds a length up to whole cache lines.
func Padded(n int) int { return (n + lineLength - 1) &^ (lineLength - 1) }

// Phase splits a phase point into its vectors, which lie end to end. Each has dim elements, padded
// with zeros to the length [Padded] gives, as do the other vectors of the kernels that take one.
func Phase(point []float64, dim int) (offset, momentum, force, position, gradient []float64) {
	n := Padded(dim)
	point = head(point, PhaseRuns*n)
	return point[:n:n], point[n:][:n:n], point[2*n:][:n:n], point[3*n:][:n:n], point[4*n:][:n:n]
}

// Tile lays out a square column-major matrix in the order in which the dense kernels read it: a cache
// line of rows at a time, across the columns. It reuses dst if that is large enough.
func Tile(dst, a []float64, stride, dim int) []float64 {
	columns := tiledColumns(dim)
	if size := Padded(dim) * columns; size > len(dst) {
		dst = Aligned(size)
	}
	clear(dst)
	for i := 0; i < dim; i += lineLength {
		for j := range dim {
			copy(dst[i*columns+j*lineLength:], a[j*stride+i:][:min(lineLength, dim-i)])
		}
	}
	return dst
}

func tiledColumns(dim int) int { return (dim + tileColumns - 1) &^ (tileColumns - 1) }

// tiledProduct sets dst to the product of a tiled matrix and x, four rows at a time.
func tiledProduct(dst, tiles, x []float64) {
	columns := tiledColumns(len(x))
	for i := 0; i < len(x); i += 4 {
		rows := tiles[(i&^(lineLength-1))*columns+i%lineLength:]
		var s0, s1, s2, s3 float64
		for j, v := range x {
			r := (*[4]float64)(rows[j*lineLength:])
			s0, s1, s2, s3 = s0+r[0]*v, s1+r[1]*v, s2+r[2]*v, s3+r[3]*v
		}
		*(*[4]float64)(dst[i:]) = [4]float64{s0, s1, s2, s3}
	}
}

// run returns the first dim elements of vector number i of a phase point.
func run(point []float64, i, dim int) []float64 { return head(point[i*Padded(dim):], dim) }

func driftPortable(next, last, origin, factor []float64, dim int, kick, drift float64) {
	offset, momentum, position := run(next, 0, dim), run(next, 1, dim), run(next, 3, dim)
	oldOffset, oldMomentum, force := run(last, 0, dim), run(last, 1, dim), run(last, 2, dim)
	origin, factor = head(origin, dim), head(factor, dim)
	for i := range dim {
		p := oldMomentum[i] + kick*force[i]
		q := oldOffset[i] + drift*p
		momentum[i], offset[i], position[i] = p, q, origin[i]+factor[i]*q
	}
}

func driftDensePortable(next, last, origin, factor []float64, dim int, kick, drift float64) {
	driftPortable(next, last, origin, origin, dim, kick, drift) // Its position is then replaced.
	position := next[3*Padded(dim):]
	tiledProduct(position, factor, run(next, 0, dim))
	for i, x := range origin[:dim] {
		position[i] += x
	}
}

func kickPortable(point, factor []float64, dim int, kick float64) float64 {
	mulPortable(run(point, 2, dim), factor, run(point, 4, dim))
	return push(point, dim, kick)
}

func kickDensePortable(point, factor []float64, dim int, kick float64) float64 {
	tiledProduct(point[2*Padded(dim):], factor, run(point, 4, dim))
	return push(point, dim, kick)
}

// push adds kick*force to the momentum, and returns its squared length.
func push(point []float64, dim int, kick float64) float64 {
	momentum, force := run(point, 1, dim), run(point, 2, dim)
	var squares, other float64
	for i := range dim {
		p := momentum[i] + kick*force[i]
		momentum[i], squares, other = p, other, squares+p*p
	}
	return squares + other
}

func separationPortable(earlier, later []float64, dim int) (first, second float64) {
	from, to, before, after := run(earlier, 0, dim), run(later, 0, dim), run(earlier, 1, dim), run(later, 1, dim)
	for i := range dim {
		way := to[i] - from[i]
		first += way * before[i]
		second += way * after[i]
	}
	return first, second
}

func rotatePortable(a, b []float64, cosine, sine float64) {
	b = head(b, len(a))
	for i, x := range a {
		a[i], b[i] = cosine*x-sine*b[i], sine*x+cosine*b[i]
	}
}

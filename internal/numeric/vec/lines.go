package vec

import "math"

// Line is the number of elements in a cache line.
const Line = lineLength

// Sums is straight-line arithmetic on short vectors, for which a call of a kernel would cost
// more than its work. The zero value does nothing.
type Sums struct {
	code  []uint64 // two offsets in each word: dst and the addend, and then the factors of each product
	reach int      // the least length of memory
}

// more marks a product that another follows.
const more = 1 << 63

// Append adds the instruction dst = addend + f₀*f₁ + f₂*f₃ + …, on the [Line] elements at each
// of those offsets. It needs at least one product. Two offsets must be equal, or a line apart.
func (s *Sums) Append(dst, addend int, factors ...int) {
	pair := func(low, high int) uint64 {
		if min(low, high) < 0 || max(low, high) > math.MaxInt32-Line {
			panic("vec: an offset is out of range")
		}
		s.reach = max(s.reach, max(low, high)+Line)
		return uint64(low) | uint64(high)<<32
	}
	s.code = append(s.code, pair(dst, addend), pair(factors[0], factors[1]))
	for i := 2; i < len(factors); i += 2 {
		product := pair(factors[i], factors[i+1])
		s.code[len(s.code)-1] |= more
		s.code = append(s.code, product)
	}
}

// Run executes the instructions in order.
func (s *Sums) Run(memory []float64) { sumProducts(head(memory, s.reach), s.code) }

func sumProductsPortable(memory []float64, code []uint64) {
	lines := func(word uint64) (low, high *[Line]float64) {
		return (*[Line]float64)(memory[uint32(word):]), (*[Line]float64)(memory[word&^more>>32:])
	}
	for i := 0; i < len(code); i++ {
		dst, c := lines(code[i])
		s0, s1, s2, s3 := c[0], c[1], c[2], c[3]
		s4, s5, s6, s7 := c[4], c[5], c[6], c[7]
		for going := true; going; going = code[i]&more != 0 {
			i++
			a, b := lines(code[i])
			s0 += a[0] * b[0]
			s1 += a[1] * b[1]
			s2 += a[2] * b[2]
			s3 += a[3] * b[3]
			s4 += a[4] * b[4]
			s5 += a[5] * b[5]
			s6 += a[6] * b[6]
			s7 += a[7] * b[7]
		}
		dst[0], dst[1], dst[2], dst[3] = s0, s1, s2, s3
		dst[4], dst[5], dst[6], dst[7] = s4, s5, s6, s7
	}
}

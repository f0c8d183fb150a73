// Package scalar runs straight-line code over a file of float64 registers. It
// is the inner loop for all work that is not on whole vectors.
package scalar

import "github.com/kurumi-mcmc/kurumi/internal/numeric/vec"

// Opcode selects what an instruction computes from its operands a, b and c.
type Opcode uint8

// The operations that are common enough to avoid a call.
const (
	Call   Opcode = iota // Func(a, b, c)
	Add                  // a + b
	Sub                  // a − b
	Mul                  // a·b
	Div                  // a/b
	MulAdd               // a·b + c
	Move                 // a
	Exp                  // exp a
	Max                  // max(a, b)
	Less                 // 1 if a < b, or else 0
	Select               // b unless a is 0, or else c
)

// Instruction sets register Dst from registers A, B and C.
type Instruction struct {
	Op           Opcode
	Dst, A, B, C uint32
	Func         func(a, b, c float64) float64
}

// Run executes code in order on the registers r.
func Run(code []Instruction, r []float64) {
	for i := range code {
		in := &code[i]
		a := r[in.A]
		switch in.Op {
		case Add:
			a += r[in.B]
		case Sub:
			a -= r[in.B]
		case Mul:
			a *= r[in.B]
		case Div:
			a /= r[in.B]
		case MulAdd:
			a = a*r[in.B] + r[in.C]
		case Move:
		case Exp:
			a = vec.ScalarExp(a)
		case Max:
			a = max(a, r[in.B])
		case Less:
			less := 0
			if a < r[in.B] {
				less = 1
			}
			a = float64(less)
		case Select:
			from, otherwise := in.B, in.C
			if a == 0 {
				from = otherwise
			}
			a = r[from]
		case Call:
			a = in.Func(a, r[in.B], r[in.C])
		}
		r[in.Dst] = a
	}
}

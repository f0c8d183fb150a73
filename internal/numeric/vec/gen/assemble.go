package main

import (
	"bytes"
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

const (
	avx2Label     operand.LabelRef = "avx2"
	portableLabel operand.LabelRef = "portable"

	avx2Path = 1 // pathAVX2 in package vec, between the portable path and AVX-512
)

// assemble returns the text of an assembly file that holds the kernels.
func assemble(kernels []kernel) ([]byte, error) {
	e := &emitter{Context: build.NewContext(), addresses: map[string]operand.Mem{}}
	e.pool = e.StaticGlobal("constants")
	e.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, k := range kernels {
		e.function(k)
	}
	file, err := e.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Concat(pass.InstructionPass(dropFalseInputs), pass.Compile).Execute(file); err != nil {
		return nil, err
	}
	for _, fn := range file.Functions() {
		if err := checkRegisters(fn); err != nil {
			return nil, fmt.Errorf("%s: %w", fn.Name, err)
		}
	}
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	if err != nil {
		return nil, err
	}
	_, text, _ = bytes.Cut(text, []byte("\n\n")) // avo's own header
	return append([]byte(header+assemblyIf), text...), nil
}

// function emits a kernel with its own choice of path, so that a call from Go is a single direct
// call. Whatever the assembly declines goes, by a tail call, to the portable version, which is also
// where a short slice panics.
func (e *emitter) function(k kernel) {
	e.Function(k.name)
	e.Attributes(attr.NOSPLIT)
	e.SignatureExpr("func" + k.signature())
	e.labels = 0

	k.check(e)
	e.CMPB(symbol("path"), operand.U8(avx2Path))
	e.JEQ(avx2Label)
	e.JLT(portableLabel)

	e.avx512, e.width, e.count = true, 8, 1
	k.body(e)
	e.place(avx2Label)
	e.avx512, e.width, e.count = false, 4, 1
	k.body(e)

	e.place(portableLabel)
	e.Instruction(&ir.Instruction{Opcode: "JMP", Operands: []operand.Op{symbol(k.portableName())}, IsTerminal: true})
}

func symbol(name string) operand.Mem {
	return operand.NewDataAddr(operand.Symbol{Name: "·" + name}, 0)
}

// dropFalseInputs corrects avo's belief that a blend, or an exclusive or of a register with itself,
// reads its destination, which would keep that register live from the top of the function.
func dropFalseInputs(i *ir.Instruction) error {
	switch {
	case i.Opcode == "VBLENDMPD":
		i.Inputs = i.Operands[:3]
	case i.Opcode == "VXORPD" && i.Operands[0] == i.Operands[1]:
		i.Inputs, i.CancellingInputs = nil, false
	}
	return nil
}

// checkRegisters catches what avo allows but a kernel cannot use: a stack frame, which the tail call
// would not pop, and in the AVX2 half the vector registers that only AVX-512 has.
func checkRegisters(fn *ir.Function) error {
	if fn.LocalSize > 0 {
		return fmt.Errorf("needs a frame of %d bytes", fn.LocalSize)
	}
	inAVX2 := false
	for _, node := range fn.Nodes {
		inAVX2 = inAVX2 || node == ir.Label(avx2Label)
		instruction, ok := node.(*ir.Instruction)
		if !ok || !inAVX2 {
			continue
		}
		for _, r := range instruction.Registers() {
			if r.Kind() == reg.KindVector && reg.ToPhysical(r).PhysicalIndex() >= 16 {
				return fmt.Errorf("AVX2 has no register %s: interleave fewer vectors", r.Asm())
			}
		}
	}
	return nil
}

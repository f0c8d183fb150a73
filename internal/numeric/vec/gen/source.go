package main

import (
	"fmt"
	"go/format"
	"math"
	"regexp"
	"strings"
)

func formatGo(source string) ([]byte, error) { return format.Source([]byte(header + source)) }

func (k kernel) comment() string {
	return "\n// " + k.name + " " + strings.ReplaceAll(k.doc, "\n", "\n// ") + "\n"
}

// declarations returns the Go side of the assembly.
func declarations(kernels []kernel) string {
	var b strings.Builder
	b.WriteString(assemblyIf + "package vec\n")
	for _, k := range kernels {
		fmt.Fprintf(&b, "%s//\n//go:noescape\nfunc %s%s\n", k.comment(), k.name, k.signature())
	}
	b.WriteString("\n// Each kernel may jump to its portable version, so the two must have the same type.\nvar (\n")
	for _, k := range kernels {
		fmt.Fprintf(&b, "_ = [...]func%s{%s, %s}\n", k.signature(), k.name, k.portableName())
	}
	b.WriteString(")\n")
	return b.String()
}

// forwarders returns the same functions for builds without assembly.
func forwarders(kernels []kernel) string {
	var b strings.Builder
	b.WriteString(portableIf + "package vec\n")
	for _, k := range kernels {
		names := mapped(parseParams(k.params), func(p param) string { return p.name })
		call := k.portableName() + "(" + strings.Join(names, ", ") + ")"
		if k.result != "" {
			call = "return " + call
		}
		fmt.Fprintf(&b, "%sfunc %s%s {\n%s\n}\n", k.comment(), k.name, k.signature(), call)
	}
	return b.String()
}

// portableLoops returns the portable versions of the kernels that have a formula.
func portableLoops(kernels []kernel) string {
	var b strings.Builder
	b.WriteString("package vec\n\nimport \"math\"\n")
	for _, k := range kernels {
		if k.formula == "" {
			continue
		}
		fmt.Fprintf(&b, "\nfunc %s%s {\n", k.portableName(), k.signature())
		statement := "dst[@] = " + k.formula + "\n"
		for _, p := range parseParams(k.params)[1:] {
			if p.isSlice {
				fmt.Fprintf(&b, "%s = head(%[1]s, len(dst))\n", p.name)
				statement = regexp.MustCompile(`\b`+p.name+`\b`).ReplaceAllString(statement, p.name+"[@]")
			}
		}
		element := func(index string) string { return strings.ReplaceAll(statement, "@", index) }
		if strings.Contains(k.formula, "(x") { // a call, beside which the loop costs little
			fmt.Fprintf(&b, "for i := range dst {\n%s}\n}\n", element("i"))
			continue
		}
		fmt.Fprintf(&b, "for i := 0; i < len(dst)-3; i += 4 {\n%s}\n", element("i")+element("i+1")+element("i+2")+element("i+3"))
		fmt.Fprintf(&b, "for i := len(dst) &^ 3; i < len(dst); i++ {\n%s}\n}\n", element("i"))
	}
	return b.String()
}

// scalarTables returns the tables of the portable functions.
func scalarTables() string {
	const size, indexShift = 256, 44
	var b strings.Builder
	b.WriteString("package vec\n\n// expTable[j] holds the bits of 2^(j/256), less j<<44.\nvar expTable = [256]uint64{")
	for j, root := range rootsOfTwo(size) {
		if j%4 == 0 {
			b.WriteString("\n")
		}
		fmt.Fprintf(&b, "%#x, ", math.Float64bits(root)-uint64(j)<<indexShift)
	}
	b.WriteString("\n}\n\n// logTable covers [3/4, 3/2) with the numbers that have 8 bits after the leading one.\n")
	b.WriteString("var logTable = [256]logEntry{\n")
	for j := range uint64(size) {
		centre := math.Float64frombits(math.Float64bits(0.75) + j<<indexShift)
		log := logOf(num(centre))
		high := math.Round(toFloat(log)*0x1p32) / 0x1p32
		fmt.Fprintf(&b, "{%v, %v, %v, %v},\n", centre, 1/centre, high, toFloat(sub(log, num(high))))
	}
	b.WriteString("}\n\n// erfcxInT holds (a + erfcxCentre) exp(a^2) erfc(a) in powers of (a - erfcxCentre)/(a + erfcxCentre).\n")
	b.WriteString("var erfcxInT = [...]float64{\n")
	for _, c := range erfcxInT {
		fmt.Fprintf(&b, "%v,\n", c)
	}
	fmt.Fprintf(&b, "}\n\nconst erfcxCentre = %d\n", erfcxCentre)
	return b.String()
}

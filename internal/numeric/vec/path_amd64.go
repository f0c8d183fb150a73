//go:build !purego

package vec

import "golang.org/x/sys/cpu"

func bestPath() kernelPath {
	switch x86 := &cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return pathPortable
	case x86.HasAVX512F && x86.HasAVX512DQ && x86.HasAVX512VL && x86.HasBMI2:
		return pathAVX512
	}
	return pathAVX2
}

package vec

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"
)

// A kernelPath is one version of the kernels. The assembly relies on these values.
type kernelPath uint8

const (
	pathPortable kernelPath = iota
	pathAVX2
	pathAVX512
)

func (p kernelPath) String() string { return [...]string{"portable", "avx2", "avx512"}[p] }

// path is read by every kernel in the assembly.
var path, errPath = cappedPath(bestPath(), os.Getenv("KURUMI_KERNELS"))

// Path names the kernels in use: "avx512", "avx2" or "portable".
func Path() string { return path.String() }

// CheckPath returns an error if KURUMI_KERNELS names no path, in which case the best is in use.
func CheckPath() error { return errPath }

// Arithmetic names what decides the last digits of results: the path, and whether math.Exp can fuse its steps.
func Arithmetic() string {
	if runtime.GOARCH == "amd64" && (!cpu.X86.HasAVX || !cpu.X86.HasFMA) {
		return runtime.GOARCH + "/" + Path() + " without FMA"
	}
	return runtime.GOARCH + "/" + Path()
}

// cappedPath returns the path that limit names if it is below best, and otherwise best.
func cappedPath(best kernelPath, limit string) (kernelPath, error) {
	if limit = strings.TrimSpace(limit); limit == "" {
		return best, nil
	}
	for p := range pathAVX512 + 1 {
		if strings.EqualFold(p.String(), limit) {
			return min(p, best), nil
		}
	}
	return best, fmt.Errorf("KURUMI_KERNELS is %q; set it to avx512, avx2 or portable, or leave it empty", limit)
}

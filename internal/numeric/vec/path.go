package vec

import "os"

// A kernelPath is one version of the kernels. The assembly relies on these values.
type kernelPath uint8

const (
	pathPortable kernelPath = iota
	pathAVX2
	pathAVX512
)

func (p kernelPath) String() string { return [...]string{"portable", "avx2", "avx512"}[p] }

// path is read by every kernel in the assembly.
var path = cappedPath(bestPath(), os.Getenv("KURUMI_KERNELS"))

// Path names the kernels in use: "avx512", "avx2" or "portable".
func Path() string { return path.String() }

// cappedPath returns the path that limit names if it is below best, and otherwise best.
func cappedPath(best kernelPath, limit string) kernelPath {
	for p := range best {
		if p.String() == limit {
			return p
		}
	}
	return best
}

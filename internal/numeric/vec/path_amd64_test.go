package vec

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/cpu"
)

func TestArithmeticWithoutFMAHasAnotherName(t *testing.T) {
	features := cpu.X86
	defer func() { cpu.X86 = features }()
	cpu.X86.HasAVX, cpu.X86.HasFMA = true, true
	assert.Equal(t, "amd64/"+Path(), Arithmetic(), "as stored chains have it")
	cpu.X86.HasFMA = false
	assert.NotEqual(t, "amd64/"+Path(), Arithmetic())
}

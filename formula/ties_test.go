package formula

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStudentRefusesAMajorityOfEqualResponses(t *testing.T) {
	data := newTable(t, numbers("y", 0, 0, 0, 0, 1.5, 2, 4), numbers("x", 1, 2, 3, 4, 5, 6, 7))
	_, err := Build(data, "y ~ x", Options{Family: "student"})
	require.ErrorContains(t, err, "y is 0 in 4 of 7 rows")
	_, err = Build(data, "y | cens(-(y <= 0)) ~ x", Options{Family: "student"})
	assert.NoError(t, err)
}

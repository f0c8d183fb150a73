package main

import (
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoticesAreThoseOfWhatIsLinked(t *testing.T) {
	files := fstest.MapFS{}
	for _, name := range []string{"LICENSE", "NOTICE.md", "README.md", "license.go", "licenses/ftl.txt", "fonts/OFL.txt", "fonts/sans/font.go", "unused/LICENSE"} {
		files[name] = &fstest.MapFile{Data: []byte("terms in " + name)}
	}
	text, err := source{files, []string{"fonts/sans"}}.notices("a")
	require.NoError(t, err)
	assert.Equal(t, []string{"terms in LICENSE", "terms in NOTICE.md", "terms in fonts/OFL.txt", "terms in licenses/ftl.txt"},
		regexp.MustCompile("terms in .*").FindAllString(string(text), -1))

	_, err = source{fstest.MapFS{"a.go": {}}, []string{"."}}.notices("a")
	assert.ErrorContains(t, err, "a has no licence file")
}

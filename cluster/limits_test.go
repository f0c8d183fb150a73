package cluster

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnyBatchKeepsUnder500ActionsASecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fits, chains := rapid.IntRange(1, 1e6).Draw(t, "fits"), rapid.IntRange(1, mostPending).Draw(t, "chains")
		beat := beatFor(fits, chains)
		beats := float64(min(fits*chains, mostActivities)) / beat.Seconds()
		assert.Less(t, beats+activitiesPerSecond*(1+2.0/5), 500.0)
		assert.LessOrEqual(t, 3*beat, 30*time.Second, "two heartbeats may be lost")
	})
}

func TestAnyPathHasAnIdentifierOfItsOwn(t *testing.T) {
	assert.Equal(t, "kurumi /shared/fits", identifier("kurumi ", "/shared/fits"))
	rapid.Check(t, func(t *rapid.T) {
		path := strings.Repeat(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")), rapid.IntRange(1, 100).Draw(t, "times"))
		id := identifier("kurumi ", "/a"+path)
		assert.Regexp(t, `^kurumi [!-~]{1,248}$`, id)
		assert.NotEqual(t, id, identifier("kurumi ", "/b"+path))

		text, err := json.Marshal(jobPath{path})
		require.NoError(t, err)
		var back jobPath
		require.NoError(t, json.Unmarshal(text, &back))
		assert.Equal(t, path, back.path)
	})
}

package main

import (
	"context"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/kurumi-mcmc/kurumi/internal/app/cli"
)

// frontDoor has no workflows, and tells who asked for one.
type frontDoor struct {
	workflowservice.UnimplementedWorkflowServiceServer
	callers chan string
}

func (f frontDoor) DescribeWorkflowExecution(ctx context.Context, r *workflowservice.DescribeWorkflowExecutionRequest) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	key := strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), "")
	if key == "Bearer expired" {
		return nil, status.Error(codes.PermissionDenied, "the key has expired")
	}
	f.callers <- r.GetNamespace() + ", " + key
	return nil, status.Error(codes.NotFound, "none")
}

func command(t *testing.T, args ...string) (code int, stderr string) {
	var out strings.Builder
	return cli.Run(t.Context(), newRoot(), args, strings.NewReader(""), &out, &out), out.String()
}

// forgetSettings also has the test's end undo what a flag sets.
func forgetSettings(t *testing.T) {
	for _, f := range connectionFlags {
		t.Setenv(f.variable, "")
		require.NoError(t, os.Unsetenv(f.variable))
	}
}

func TestSettingsComeFromFlagsThenVariablesThenTheProfile(t *testing.T) {
	door, service := frontDoor{callers: make(chan string, 1)}, grpc.NewServer()
	workflowservice.RegisterWorkflowServiceServer(service, door)
	server := httptest.NewUnstartedServer(service)
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()

	home := t.TempDir()
	authority, config := filepath.Join(home, "ca.pem"), filepath.Join(home, "temporal.toml")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666))
	require.NoError(t, os.WriteFile(config, []byte("[profile.work]\nnamespace = 'profile'\napi_key = 'first'\n"), 0o666))
	forgetSettings(t)
	asks := func(want string, flags ...string) {
		code, stderr := command(t, append([]string{"status", home}, flags...)...)
		require.Contains(t, stderr, "no batch is known to Temporal")
		assert.Equal(t, 2, code)
		assert.Equal(t, want, <-door.callers)
	}
	t.Setenv("TEMPORAL_ADDRESS", server.Listener.Addr().String())
	asks("profile, Bearer first", "--config-file", config, "--profile", "work", "--tls-ca-path", authority)
	t.Setenv("TEMPORAL_NAMESPACE", "variable")
	t.Setenv("TEMPORAL_API_KEY", "second")
	asks("variable, Bearer second")
	asks("flag, Bearer third", "--namespace", "flag", "--api-key", "third", "--tls")

	code, stderr := command(t, "cancel", home, "--api-key", "expired")
	assert.Equal(t, 1, code)
	assert.Equal(t, "kurumi-cluster: the key has expired\n", stderr)
}

func TestFitNeedsGroupsAndASharedFolder(t *testing.T) {
	code, stderr := command(t, "fit", "sales.csv", "sold ~ price", "--by", "store")
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, "a folder that every worker has")
}

func TestSampleNeedsSeveralDataSetsAndASharedFolder(t *testing.T) {
	code, stderr := command(t, "sample", "model.stan", "data.json", "--out", "fits")
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, "give several data files or a folder")
}

package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
)

func TestTLSIsSetAsForTheTemporalCommand(t *testing.T) {
	service := grpc.NewServer()
	workflowservice.RegisterWorkflowServiceServer(service, frontDoor{callers: make(chan string, 100)})
	server := httptest.NewUnstartedServer(service)
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	// The server's own certificate serves as the authority, and as the client's.
	home := t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	values := map[string]string{"yes": "true", "none": filepath.Join(home, "none"), "other": "other.invalid"}
	for name, block := range map[string]*pem.Block{"cert": {Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, "key": {Type: "PRIVATE KEY", Bytes: key}} {
		values[name], values[name+".pem"] = string(pem.EncodeToMemory(block)), filepath.Join(home, name+".pem")
		require.NoError(t, os.WriteFile(values[name+".pem"], []byte(values[name]), 0o600))
	}

	const connected, client = "no batch is known", "CERT=cert.pem KEY=key.pem "
	for settings, want := range map[string]string{
		client + "CA=cert.pem":                     connected,
		"CERT_DATA=cert KEY_DATA=key CA_DATA=cert": connected,
		"CLIENT_CERT_PATH=cert.pem CLIENT_KEY_PATH=key.pem SERVER_CA_CERT_PATH=cert.pem": connected,
		"--tls-cert-data=cert --tls-key-data=key --tls-ca-data=cert":                     connected,
		client + "CA=cert.pem SERVER_CA_CERT_PATH=none":                                  connected,
		client + "CA=none --tls-ca-path=cert.pem":                                        connected,
		client + "--tls-disable-host-verification=yes":                                   connected,

		client:                                   "unknown authority",
		client + "CA=cert.pem SERVER_NAME=other": "not other.invalid",
		client + "CA=none":                       "failed reading server CA",
		"CA=cert.pem":                            "cannot reach Temporal",
	} {
		t.Run(settings, func(t *testing.T) {
			forgetSettings(t)
			args := []string{"status", home, "--address", server.Listener.Addr().String(), "--config-file", values["none"]}
			for setting := range strings.FieldsSeq(settings) {
				if name, value, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "--") {
					args = append(args, name+"="+values[value])
				} else {
					t.Setenv("TEMPORAL_TLS_"+name, values[value])
				}
			}
			_, stderr := command(t, args...)
			assert.Contains(t, stderr, want)
		})
	}
}

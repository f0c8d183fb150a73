package cluster

import (
	"os"

	"go.temporal.io/sdk/contrib/envconfig"
)

// shortNames are the variables that the temporal command reads and its SDK does not. As there, they win over the long ones.
var shortNames = map[string]string{
	"TEMPORAL_TLS_CLIENT_CERT_PATH":    "TEMPORAL_TLS_CERT",
	"TEMPORAL_TLS_CLIENT_CERT_DATA":    "TEMPORAL_TLS_CERT_DATA",
	"TEMPORAL_TLS_CLIENT_KEY_PATH":     "TEMPORAL_TLS_KEY",
	"TEMPORAL_TLS_CLIENT_KEY_DATA":     "TEMPORAL_TLS_KEY_DATA",
	"TEMPORAL_TLS_SERVER_CA_CERT_PATH": "TEMPORAL_TLS_CA",
	"TEMPORAL_TLS_SERVER_CA_CERT_DATA": "TEMPORAL_TLS_CA_DATA",
}

// environment is the process's, as the temporal command reads it.
type environment struct{ envconfig.EnvLookup }

func (e environment) LookupEnv(name string) (string, bool) {
	if value := os.Getenv(shortNames[name]); value != "" {
		return value, true
	}
	return e.EnvLookup.LookupEnv(name)
}

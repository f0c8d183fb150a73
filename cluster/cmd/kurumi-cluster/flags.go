package main

import (
	"os"

	"github.com/spf13/cobra"
)

// connectionFlags have the names that the temporal command gives them. Each overrides a variable.
var connectionFlags = []struct{ name, variable, usage string }{
	{"address", "TEMPORAL_ADDRESS", "Temporal's `host:port` (default localhost:7233)"},
	{"namespace", "TEMPORAL_NAMESPACE", "`name` of the namespace (default \"default\")"},
	{"api-key", "TEMPORAL_API_KEY", "`key` to sign in with, which turns TLS on"},
	{"tls", "TEMPORAL_TLS", "use TLS; --tls=false turns it off"},
	{"tls-cert-path", "TEMPORAL_TLS_CLIENT_CERT_PATH", "`file` of the client's certificate"},
	{"tls-key-path", "TEMPORAL_TLS_CLIENT_KEY_PATH", "`file` of the client's private key"},
	{"tls-ca-path", "TEMPORAL_TLS_SERVER_CA_CERT_PATH", "`file` of the authority that signed the server's certificate"},
	{"tls-server-name", "TEMPORAL_TLS_SERVER_NAME", "`name` in the server's certificate"},
	{"profile", "TEMPORAL_PROFILE", "`name` of a profile in temporal.toml"},
	{"config-file", "TEMPORAL_CONFIG_FILE", "`path` of temporal.toml"},
}

func addConnectionFlags(root *cobra.Command) {
	for _, f := range connectionFlags {
		add := root.PersistentFlags().Func
		if f.name == "tls" {
			add = root.PersistentFlags().BoolFunc
		}
		add(f.name, f.usage, func(value string) error { return os.Setenv(f.variable, value) })
	}
}

package main

import (
	"cmp"
	"os"
	"strconv"

	"github.com/spf13/cobra"
)

// connectionFlags have the names that the temporal command gives them. Each overrides a variable.
var connectionFlags = []struct{ name, variable, usage string }{
	{"address", "TEMPORAL_ADDRESS", "Temporal's `host:port` (default localhost:7233)"},
	{"namespace", "TEMPORAL_NAMESPACE", "`name` of the namespace (default \"default\")"},
	{"api-key", "TEMPORAL_API_KEY", "`key` to sign in with, which turns TLS on"},
	{"tls", "TEMPORAL_TLS", "use TLS; --tls=false turns it off"},
	{"tls-cert-path", "TEMPORAL_TLS_CERT", "`file` of the client's certificate"},
	{"tls-cert-data", "TEMPORAL_TLS_CERT_DATA", "PEM `text` of the client's certificate"},
	{"tls-key-path", "TEMPORAL_TLS_KEY", "`file` of the client's private key"},
	{"tls-key-data", "TEMPORAL_TLS_KEY_DATA", "PEM `text` of the client's private key"},
	{"tls-ca-path", "TEMPORAL_TLS_CA", "`file` of the authority that signed the server's certificate"},
	{"tls-ca-data", "TEMPORAL_TLS_CA_DATA", "PEM `text` of the authority that signed the server's certificate"},
	{"tls-disable-host-verification", "TEMPORAL_TLS_DISABLE_HOST_VERIFICATION", "accept any certificate from the server"},
	{"tls-server-name", "TEMPORAL_TLS_SERVER_NAME", "`name` in the server's certificate"},
	{"client-authority", "TEMPORAL_CLIENT_AUTHORITY", "`name` to send as gRPC's :authority"},
	{"profile", "TEMPORAL_PROFILE", "`name` of a profile in temporal.toml"},
	{"config-file", "TEMPORAL_CONFIG_FILE", "`path` of temporal.toml"},
}

func addConnectionFlags(root *cobra.Command) {
	for _, f := range connectionFlags {
		if f.name == "tls" || f.name == "tls-disable-host-verification" {
			root.PersistentFlags().BoolFunc(f.name, f.usage, func(text string) error {
				on, err := strconv.ParseBool(text)
				return cmp.Or(err, os.Setenv(f.variable, strconv.FormatBool(on)))
			})
		} else {
			root.PersistentFlags().Func(f.name, f.usage, func(value string) error { return os.Setenv(f.variable, value) })
		}
	}
}

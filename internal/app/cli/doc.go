// Package cli is the kurumi command, and the parts of it that kurumi-cluster shares.
package cli

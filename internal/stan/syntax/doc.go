// Package syntax parses Stan programs.
package syntax

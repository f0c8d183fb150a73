//go:build !amd64 || purego

package vec

func bestPath() kernelPath { return pathPortable }

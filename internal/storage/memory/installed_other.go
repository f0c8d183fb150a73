//go:build !linux && !darwin

package memory

func installed() int64 { return assumed }

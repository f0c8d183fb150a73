//go:build !linux

package durable

import (
	"errors"
	"os"
)

const openFlags = 0

func startWriteback(*os.File) {}

func uncache(*os.File) {}

func openVolume(string) *os.File { return nil }

func syncVolume(*os.File) error { return errors.ErrUnsupported }

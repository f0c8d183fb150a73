//go:build !linux

package durable

import "os"

const openFlags = 0

func startWriteback(*os.File) {}

func uncache(*os.File) {}

// Package arviz reads the Zarr stores that ArviZ writes by default, and so the fits of PyMC,
// nutpie and NumPyro. It is apart from package store so that only its users link zstd.
package arviz

import (
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/kurumi-mcmc/kurumi/internal/storage/drawstore"
	"github.com/kurumi-mcmc/kurumi/internal/storage/zarr"
	"github.com/kurumi-mcmc/kurumi/trace"
)

// Load reads the posterior and the sampler's statistics into memory, from Zarr version 2 or 3
// with zstd, zlib, gzip or no compressor. Any other codec is refused by name. It also reads Kurumi's own stores.
func Load(path string) (*trace.Trace, error) {
	return LoadGroup(path, drawstore.Posterior)
}

// LoadGroup is like [Load] for any group of draws, such as "log_likelihood". If there is none, the error matches [io/fs.ErrNotExist].
func LoadGroup(path, name string) (*trace.Trace, error) {
	return drawstore.LoadGroup(path, name, zarr.Decompressor{Name: "zstd", Open: openZstd})
}

func openZstd(compressed io.Reader, limit int64) (io.ReadCloser, error) {
	// A frame may ask for any window. The standard expects 8 MiB to be served, and more is
	// of use only to a chunk as large.
	const usualWindow = 8 << 20
	window := uint64(max(usualWindow, 2*limit))
	decoder, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(window))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// ErrTooLarge matches the error for a gzip file or a workbook that expands to more than 2 GiB,
// or to more than 16 MiB and 100 times its size. Plain text has no limit.
var ErrTooLarge = errors.New("the file expands past the limit")

const (
	mebibyte       = 1 << 20
	alwaysAllowed  = 16 * mebibyte
	mostExpansion  = 100
	mostEverOpened = 2048 * mebibyte
)

// An allowance is how many bytes a compressed file may expand to.
type allowance int64

func allowanceFor(compressed int) allowance {
	return min(max(alwaysAllowed, mostExpansion*allowance(compressed)), mostEverOpened)
}

func (a allowance) exceeded() error {
	return fmt.Errorf("%w for one of its size, which is %d MiB; if it is sound, give the table as plain CSV", ErrTooLarge, a/mebibyte)
}

// gunzip expands the file twice. The first time it keeps nothing, so that one which is
// damaged or too large is refused before any memory goes to its rows.
func gunzip(r io.Reader) (io.Reader, error) {
	compressed, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	allowed := allowanceFor(len(compressed))
	var size int64
	expanded, err := gzip.NewReader(bytes.NewReader(compressed))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(expanded, int64(allowed)+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the gzip file is damaged or cut short: %w", err)
	case size > int64(allowed):
		return nil, allowed.exceeded()
	}
	return expanded, expanded.Reset(bytes.NewReader(compressed))
}

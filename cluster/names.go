package cluster

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
)

// mostNameBytes is what Temporal allows an identifier on its SQL databases. Its default is 1,000.
const mostNameBytes = 255

// identifier makes a name that Temporal takes. gRPC sends it in a header, which must be ASCII.
// A long one keeps its end, and a hash stands for the rest.
func identifier(prefix, text string) string {
	escaped := (&url.URL{Path: text}).EscapedPath()
	if len(prefix)+len(escaped) <= mostNameBytes {
		return prefix + escaped
	}
	prefix = fmt.Sprintf("%s%.16x...", prefix, sha256.Sum256([]byte(text)))
	return prefix + escaped[len(escaped)+len(prefix)-mostNameBytes:]
}

// workflowID is the same for every way to one folder.
func workflowID(absolute string) string {
	return identifier("kurumi ", filepath.ToSlash(withoutLinks(absolute)))
}

// withoutLinks follows the links in as much of a path as exists.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(withoutLinks(parent), filepath.Base(path))
	}
	return path
}

// A jobPath goes through JSON unharmed, even if its bytes are not UTF-8.
type jobPath struct{ path string }

func (p jobPath) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, p.path), nil }

// UnmarshalText also takes a bare path, as the batches of the first release have.
func (p *jobPath) UnmarshalText(text []byte) error {
	p.path = string(text)
	if path, err := strconv.Unquote(p.path); err == nil {
		p.path = path
	}
	return nil
}

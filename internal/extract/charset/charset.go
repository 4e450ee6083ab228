// Package charset turns text in any encoding into UTF-8.
package charset

import (
	"io"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/docmill/docmill/task"
)

// NewReader returns r as UTF-8.
func NewReader(r io.Reader, encoding string) (io.Reader, error) {
	if encoding == "" {
		return r, nil
	}
	known, err := htmlindex.Get(encoding)
	if err != nil {
		return nil, task.Errorf(task.UnknownEncoding, "the encoding option %q names no known encoding", encoding)
	}
	return known.NewDecoder().Reader(r), nil
}

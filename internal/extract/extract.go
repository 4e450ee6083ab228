// Package extract reads the text of every format that needs no engine.
package extract

import (
	"cmp"
	"context"

	"github.com/docmill/docmill/internal/document"
	"github.com/docmill/docmill/internal/extract/csv"
	"github.com/docmill/docmill/internal/extract/plain"
	"github.com/docmill/docmill/internal/format"
	"github.com/docmill/docmill/internal/limits"
	"github.com/docmill/docmill/task"
)

type reader func(context.Context, document.Input, *document.Writer) error

var readers = map[format.Format]reader{
	format.Text:     plain.Extract,
	format.Markdown: plain.ExtractMarkdown,
	format.CSV:      csv.Extract,
}

// Supports reports whether [Run] reads the file.
func Supports(file format.File) bool { return readers[file.Format] != nil }

// Run writes the file's text to w, which the caller closes.
func Run(ctx context.Context, file format.File, options task.Options, bounds limits.Limits, w *document.Writer) error {
	if !Supports(file) {
		return task.Errorf(task.UnsupportedFormat, "%s needs an engine to be read", file.Format.MediaType())
	}
	err := readers[file.Format](ctx, document.Input{Path: file.Path, Options: options, Limits: bounds}, w)
	return cmp.Or(err, w.Err())
}

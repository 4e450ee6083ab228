// Package extract reads the text of every format that needs no engine.
package extract

import (
	"cmp"
	"context"

	"github.com/docmill/docmill/internal/document"
	"github.com/docmill/docmill/internal/extract/csv"
	"github.com/docmill/docmill/internal/extract/docx"
	"github.com/docmill/docmill/internal/extract/epub"
	"github.com/docmill/docmill/internal/extract/html"
	"github.com/docmill/docmill/internal/extract/odf"
	"github.com/docmill/docmill/internal/extract/plain"
	"github.com/docmill/docmill/internal/extract/pptx"
	"github.com/docmill/docmill/internal/extract/rtf"
	"github.com/docmill/docmill/internal/extract/xlsx"
	"github.com/docmill/docmill/internal/format"
	"github.com/docmill/docmill/internal/limits"
	"github.com/docmill/docmill/task"
)

type reader func(context.Context, document.Input, *document.Writer) error

var readers = map[format.Format]reader{
	format.Text:     plain.Extract,
	format.Markdown: plain.ExtractMarkdown,
	format.CSV:      csv.Extract,
	format.HTML:     html.Extract,
	format.RTF:      rtf.Extract,
	format.DOCX:     docx.Extract,
	format.XLSX:     xlsx.Extract,
	format.PPTX:     pptx.Extract,
	format.ODT:      odf.Extract,
	format.ODS:      odf.Extract,
	format.ODP:      odf.Extract,
	format.EPUB:     epub.Extract,
}

// Supports reports whether [Run] reads the file.
func Supports(file format.File) bool { return readers[file.Format] != nil || file.Format == format.EML }

// Run writes the file's text to w, which the caller closes.
func Run(ctx context.Context, file format.File, options task.Options, bounds limits.Limits, w *document.Writer) error {
	return run(ctx, file.Format, document.Input{Path: file.Path, Options: options, Limits: bounds}, w, 0)
}

// run reads a file that lies within that many mails.
func run(ctx context.Context, kind format.Format, in document.Input, w *document.Writer, mails int) error {
	read := readers[kind]
	if kind == format.EML {
		read = mailReader(mails + 1)
	}
	if read == nil {
		return task.Errorf(task.UnsupportedFormat, "%s needs an engine to be read: send it as a file of its own", kind.MediaType())
	}
	return cmp.Or(read(ctx, in, w), w.Err())
}

package pdf

import (
	"context"
	"os"
	"path/filepath"

	"github.com/docmill/docmill/internal/engine/office"
	"github.com/docmill/docmill/internal/engine/pdfium"
	"github.com/docmill/docmill/internal/engine/pdfwrite"
	"github.com/docmill/docmill/internal/engine/worker"
	"github.com/docmill/docmill/internal/format"
	"github.com/docmill/docmill/internal/limits"
	"github.com/docmill/docmill/task"
)

type request struct {
	Source, Dir string
	Options     task.Options
	Limits      limits.Limits
	// ForText asks for OpenDocument in place of a PDF.
	ForText bool
}

type result struct {
	Path string
	// Pages counts those of the file at Path.
	Pages    int
	Document task.Document
	Warnings []task.Warning
}

var convertOp = worker.Define("pdf.convert", func(_ context.Context, r request) (out result, err error) {
	file, err := format.Identify(r.Source, r.Options, r.Limits)
	if err != nil {
		return out, err
	}
	out = result{Path: filepath.Join(r.Dir, outputName), Document: task.Document{MediaType: file.Format.MediaType(), Encrypted: file.Encrypted}}
	switch {
	case file.Format.IsImage():
		out.Pages, out.Warnings, err = pdfwrite.FromImage(file.Path, out.Path, file.Format, r.Options, r.Limits)
		out.Document.Pages = out.Pages
		return out, err
	case file.Format == format.PDF:
		doc, err := pdfium.Open(worker.Engines(), file.Path, r.Options.Password)
		if err != nil {
			return out, err
		}
		defer doc.Close()
		pages, err := r.Options.SelectPages(doc.PageCount())
		if err != nil {
			return out, err
		}
		out.Pages, out.Document.Pages = len(pages), doc.PageCount()
		return out, doc.Save(out.Path, pages)
	}
	named := filepath.Join(r.Dir, "document"+file.Format.Extension())
	if err := os.Link(file.Path, named); err != nil {
		return out, err
	}
	doc, err := office.Open(named, r.Options.Password)
	if err != nil {
		return out, err
	}
	defer doc.Close()
	if r.ForText {
		out.Path = filepath.Join(r.Dir, "converted"+doc.NativeExtension())
		return out, doc.Save(out.Path)
	}
	return out, doc.SavePDF(out.Path, office.PDFOptions{PDFA: r.Options.PDFA, SinglePageSheets: r.Options.SinglePageSheets, Pages: r.Options.Pages})
})

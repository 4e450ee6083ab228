package ocr

import (
	"bufio"
	"context"
	"errors"
	"image"
	"io"

	"github.com/docmill/docmill/internal/document"
	"github.com/docmill/docmill/internal/engine/pdfium"
	"github.com/docmill/docmill/internal/engine/pdfwrite"
	"github.com/docmill/docmill/internal/engine/raster"
	"github.com/docmill/docmill/internal/engine/tesseract"
	"github.com/docmill/docmill/internal/engine/worker"
	"github.com/docmill/docmill/task"
)

// drawingDPI is the resolution at which text and lines are drawn, to be read or archived.
const drawingDPI = 300

var readOp = worker.Define("ocr.read", func(_ context.Context, request readRequest) (pageResult, error) {
	r := &pageReader{source: opened, readRequest: request}
	r.Record.Page.Number = request.Page
	read := r.readImage
	if opened.pdf != nil {
		read = r.readPDF
	}
	err := read()
	return r.pageResult, err
})

type readRequest struct {
	Page int
	// PixelsPath is the file to which a page that is drawn anew is added.
	PixelsPath string
}

type pageResult struct {
	Record   record
	Warnings []task.Warning
}

// pageReader reads one page in a worker.
type pageReader struct {
	readRequest
	pageResult
	source *source
}

func (r *pageReader) warn(code, message string) {
	r.Warnings = append(r.Warnings, task.Warning{Code: code, Page: r.Page, Message: message})
}

func (r *pageReader) readImage() error {
	page, err := r.source.image.Page(r.Page)
	if err != nil {
		return err
	}
	r.Warnings = page.Warnings
	width, height := page.SquareSize()
	r.Record.Page.Width, r.Record.Page.Height = float64(page.Width), float64(page.Height)
	err = r.recognise(tesseract.Picture{Width: float64(width), Height: float64(height), Render: func(width, height int) (*image.Gray, error) {
		return page.RenderGray(width, height), nil
	}})
	if err != nil || !r.source.Redrawn {
		return err
	}
	return r.keepPicture(page)
}

func (r *pageReader) readPDF() error {
	pdf := r.source.pdf
	size, err := pdf.PageSize(r.Page)
	if err != nil {
		return err
	}
	own, err := pdf.Text(r.Page)
	if err != nil {
		return err
	}
	r.Record.Page = document.StoredPage{Number: r.Page, Text: own.Text, Width: size.Width, Height: size.Height}
	dpi := float64(drawingDPI)
	width, height := size.Pixels(dpi)
	if own.NeedsOCR || r.source.Options.OCR == task.OCRForce || r.source.Redrawn {
		err = r.recognise(tesseract.Picture{Width: float64(width), Height: float64(height), Render: func(width, height int) (*image.Gray, error) {
			return pdf.RenderGray(r.Page, width, height)
		}})
		r.Record.Layer.Replaces = own.Text != ""
	}
	if err == nil && r.source.Redrawn {
		err = r.redraw(size, dpi, own.NeedsOCR)
	}
	for _, warning := range pdf.Warnings() {
		r.Warnings = append(r.Warnings, warning)
	}
	return err
}

func (r *pageReader) redraw(size pdfium.Size, dpi float64, scanned bool) error {
	width, height := size.Pixels(dpi)
	width, height = raster.Fit(float64(width), float64(height), tesseract.MaxPixels)
	pixels, err := r.source.pdf.Render(r.Page, width, height)
	if err != nil {
		return err
	}
	return r.keepPicture(raster.PageOf(pixels, float64(width)*72/size.Width, scanned))
}

func (r *pageReader) keepPicture(page *raster.Page) error {
	file, err := openToAppend(r.PixelsPath)
	if err != nil {
		return err
	}
	start, startErr := file.Seek(0, io.SeekEnd)
	out := bufio.NewWriterSize(file, 256<<10)
	r.Record.Picture, err = pdfwrite.Encode(out, page)
	err = errors.Join(startErr, err, out.Flush())
	end, endErr := file.Seek(0, io.SeekEnd)
	r.Record.Offset, r.Record.Size = start, end-start
	return errors.Join(err, endErr, file.Close())
}

package images

import (
	"cmp"
	"context"
	"os"

	"github.com/docmill/docmill/internal/engine/encode"
	"github.com/docmill/docmill/internal/engine/pdfium"
	"github.com/docmill/docmill/internal/engine/worker"
	"github.com/docmill/docmill/task"
)

var renderOp = worker.Define("images.render", renderPage)

type renderRequest struct {
	Page int
	Path string
}

// renderPage writes a page of the open document to a file.
func renderPage(_ context.Context, r renderRequest) ([]task.Warning, error) {
	pixels, warnings, err := current.draw(r.Page)
	if err != nil {
		return nil, err
	}
	file, err := os.Create(r.Path)
	if err != nil {
		return nil, err
	}
	if current.format == task.JPEG {
		err = pdfium.WriteJPEG(worker.Engines(), file, pixels)
	} else {
		err = encode.PNG(file, pixels)
	}
	return warnings, cmp.Or(err, file.Close())
}

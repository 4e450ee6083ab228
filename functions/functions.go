// Package functions lists the processing functions.
package functions

import (
	"github.com/docmill/docmill/functions/images"
	"github.com/docmill/docmill/functions/ocr"
	"github.com/docmill/docmill/functions/pdf"
	"github.com/docmill/docmill/functions/text"
	"github.com/docmill/docmill/internal/config"
	"github.com/docmill/docmill/internal/work"
	"github.com/docmill/docmill/task"
)

// ByType makes each type's function.
var ByType = map[task.Type]func(config.Settings) (work.Function, error){
	task.Text:   text.New,
	task.OCR:    ocr.New,
	task.PDF:    pdf.New,
	task.Images: images.New,
}

package format

import (
	"github.com/gabriel-vasile/mimetype"

	"github.com/docmill/docmill/internal/limits"
	"github.com/docmill/docmill/task"
)

// Identify tells the format of the file at path.
func Identify(path string, _ task.Options, _ limits.Limits) (File, error) {
	kind, err := mimetype.DetectFile(path)
	if err != nil {
		return File{}, err
	}
	for format, mediaType := range mediaTypes {
		if kind.Is(mediaType) {
			return File{Format: format, Path: path}, nil
		}
	}
	return File{}, task.Errorf(task.UnsupportedFormat, "docmill does not read %s", kind)
}

package encode

import (
	"image"
	"image/jpeg"
	"io"
)

// jpegQuality keeps small print sharp.
const jpegQuality = 85

// JPEG writes an opaque image with some loss.
func JPEG(w io.Writer, img image.Image) error {
	return jpeg.Encode(w, img, &jpeg.Options{Quality: jpegQuality})
}

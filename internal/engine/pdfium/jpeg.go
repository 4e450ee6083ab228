package pdfium

import (
	"errors"
	"fmt"
	"image"
	"io"

	"github.com/docmill/docmill/internal/config"
)

const (
	// jpegQuality keeps small print sharp.
	jpegQuality = 85
	// The pixel formats of the encoder.
	jpegRGBA, jpegGray = 1, 3
)

// WriteJPEG encodes an [*image.Gray] or an opaque [*image.RGBA] with the libjpeg-turbo inside PDFium, which is
// several times as fast as image/jpeg.
func WriteJPEG(engines config.Engines, w io.Writer, img image.Image) (err error) {
	var pixels []byte
	var stride int
	var format uint32
	switch img := img.(type) {
	case *image.Gray:
		pixels, stride, format = img.Pix, img.Stride, jpegGray
	case *image.RGBA:
		pixels, stride, format = img.Pix, img.Stride, jpegRGBA
	default:
		return fmt.Errorf("no JPEG can be made of %T", img)
	}
	in, err := acquire(engines)
	if err != nil {
		return err
	}
	defer (&Document{engines: engines, source: &source{}, in: in}).guard(0, &err)
	input, size := in.put(pixels), img.Bounds().Size()
	encoded := in.call("pdfium_jpeg_encode", input, uint32(size.X), uint32(size.Y), uint32(stride), format, jpegQuality, 0, in.scratch, in.scratch+8)
	output, length := in.uint(in.scratch, 0), in.uint(in.scratch, 2)
	in.free(input)
	if encoded != 1 {
		return errors.New("the JPEG encoder refused the image")
	}
	_, err = w.Write(in.bytes(output, int(length)))
	in.call("pdfium_jpeg_free", output)
	return err
}

package raster

import (
	"image"
	"image/color"
	"image/draw"
)

// Rows returns a function that gives a row of the page as it is stored, before [Page.Orientation]. A pixel has one
// channel (grey) or four (RGBA, opaque). A row is valid until the next call, and must not be changed.
func (p *Page) Rows(channels int) func(y int) []byte {
	bounds := p.pixels.Bounds()
	width := bounds.Dx()
	if channels == 1 {
		switch pixels := p.pixels.(type) {
		case *image.Gray:
			return func(y int) []byte { return pixels.Pix[y*pixels.Stride:][:width] }
		case *image.YCbCr:
			return func(y int) []byte { return pixels.Y[y*pixels.YStride:][:width] }
		}
	}
	read := rgbaRows(p.pixels)
	return func(y int) []byte {
		row := read(y)
		for i := 0; i < len(row); i += 4 {
			if alpha := row[i+3]; alpha != 0xff {
				behind := p.background & ^alpha // the background is black or white
				row[i], row[i+1], row[i+2], row[i+3] = row[i]+behind, row[i+1]+behind, row[i+2]+behind, 0xff
			}
		}
		if channels == 4 {
			return row
		}
		for x := range width {
			row[x] = luma(row[4*x:])
		}
		return row[:width]
	}
}

// rgbaRows gives rows with premultiplied alpha, in a buffer that the caller may change.
func rgbaRows(pixels image.Image) func(y int) []byte {
	bounds := pixels.Bounds()
	row := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	if indexed, ok := pixels.(*image.Paletted); ok {
		var palette [256][4]byte
		for i, entry := range indexed.Palette {
			c := color.RGBAModel.Convert(entry).(color.RGBA)
			palette[i] = [4]byte{c.R, c.G, c.B, c.A}
		}
		return func(y int) []byte {
			for x, index := range indexed.Pix[y*indexed.Stride:][:bounds.Dx()] {
				*(*[4]byte)(row.Pix[4*x:]) = palette[index]
			}
			return row.Pix
		}
	}
	return func(y int) []byte {
		draw.Draw(row, row.Rect, pixels, bounds.Min.Add(image.Pt(0, y)), draw.Src)
		return row.Pix
	}
}

func luma(rgb []byte) uint8 {
	return uint8((77*uint32(rgb[0]) + 150*uint32(rgb[1]) + 29*uint32(rgb[2])) >> 8)
}

func isGray(pixels image.Image) bool {
	switch pixels := pixels.(type) {
	case *image.Gray, *image.Gray16:
		return true
	case *image.Paletted:
		for _, entry := range pixels.Palette {
			if r, g, b, _ := entry.RGBA(); r != g || g != b {
				return false
			}
		}
		return true
	default:
		return false
	}
}

// backgroundFor chooses what shows through transparent pixels: white, unless the image is light marks on nothing.
func backgroundFor(pixels image.Image) uint8 {
	if known, ok := pixels.(interface{ Opaque() bool }); ok && known.Opaque() {
		return 0xff
	}
	var unpainted, light, dark int
	read := rgbaRows(pixels)
	for y := range pixels.Bounds().Dy() {
		for row := read(y); len(row) > 0; row = row[4:] {
			switch alpha := int(row[3]); {
			case alpha < 0x40:
				unpainted++
			case 4*int(luma(row)) > 3*alpha:
				light++
			default:
				dark++
			}
		}
	}
	if unpainted > light && light > 10*dark {
		return 0
	}
	return 0xff
}

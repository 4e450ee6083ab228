package pdfwrite

import (
	"fmt"
	"image/jpeg"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/docmill/docmill/internal/engine/raster"
	"github.com/docmill/docmill/internal/engine/raster/fax"
)

const (
	// PDF allows pages with sides of these many points.
	shortestSide, longestSide = 3, 14_400
	// A photograph past this size is stored losslessly, which needs no second copy of its pixels.
	largestPhotograph = 60_000_000
	photographQuality = 92
)

// Picture describes a page's encoded pixels. It is plain data, so pages can be encoded apart and bound later.
type Picture struct {
	// Entries are those of the image's dictionary.
	Entries     string
	Orientation raster.Orientation
	// Width and Height are the page's size in points.
	Width, Height float64
}

// pageSize returns the size in points of the page that an image becomes.
func pageSize(page *raster.Page) (width, height float64) {
	width, height = page.Points()
	factor := min(max(1, shortestSide/min(width, height)), longestSide/max(width, height))
	return max(shortestSide, width*factor), max(shortestSide, height*factor)
}

// Encode writes a page's pixels in the form that suits them.
func Encode(out io.Writer, page *raster.Page) (Picture, error) {
	width, height := page.Orientation.Size(page.Width, page.Height)
	gray, depth, filter := page.Gray, 8, "DCTDecode"
	if page.JPEG == nil {
		gray = gray || !anyRow(page.Rows(4), height, hasColour)
	}
	space, colours := "DeviceRGB", 3
	if gray {
		space, colours = "DeviceGray", 1
	}
	var err error
	switch {
	case page.JPEG != nil:
		_, err = io.Copy(out, io.NewSectionReader(page.JPEG, 0, page.JPEG.Size()))
	case gray && !anyRow(page.Rows(1), height, hasShades):
		depth, filter = 1, fmt.Sprintf("CCITTFaxDecode/DecodeParms<</K -1/Columns %d/Rows %d>>", width, height)
		_, err = out.Write(fax.EncodeGroup4(width, height, page.Rows(1)))
	case page.Lossy && width*height <= largestPhotograph && max(width, height) < 65_500:
		stored := *page
		stored.Orientation, stored.Gray = raster.Upright, gray
		err = jpeg.Encode(out, stored.Render(width, height), &jpeg.Options{Quality: photographQuality})
	default:
		filter = fmt.Sprintf("FlateDecode/DecodeParms<</Predictor 12/Colors %d/Columns %d>>", colours, width)
		err = deflateRows(out, page, colours)
	}
	picture := Picture{Orientation: page.Orientation, Entries: fmt.Sprintf(
		"/Type/XObject/Subtype/Image/Width %d/Height %d/ColorSpace/%s/BitsPerComponent %d/Filter/%s", width, height, space, depth, filter)}
	picture.Width, picture.Height = pageSize(page)
	return picture, err
}

func deflateRows(out io.Writer, page *raster.Page, colours int) error {
	const differenceFromAbove = 2
	width, height := page.Orientation.Size(page.Width, page.Height)
	channels := 4
	if colours == 1 {
		channels = 1
	}
	deflater := zlib.NewWriter(out)
	rows, above, filtered := page.Rows(channels), make([]byte, width*colours), make([]byte, 1+width*colours)
	filtered[0] = differenceFromAbove
	for y := range height {
		row := rows(y)
		for x := range width {
			for c, sample := range row[x*channels:][:colours] {
				filtered[1+x*colours+c], above[x*colours+c] = sample-above[x*colours+c], sample
			}
		}
		if _, err := deflater.Write(filtered); err != nil {
			return err
		}
	}
	return deflater.Close()
}

func anyRow(rows func(y int) []byte, height int, test func(row []byte) bool) bool {
	for y := range height {
		if test(rows(y)) {
			return true
		}
	}
	return false
}

func hasColour(rgba []byte) bool {
	for ; len(rgba) > 0; rgba = rgba[4:] {
		if rgba[0] != rgba[1] || rgba[1] != rgba[2] {
			return true
		}
	}
	return false
}

func hasShades(gray []byte) bool {
	return slices.ContainsFunc(gray, func(level byte) bool { return level != 0 && level != 0xff })
}

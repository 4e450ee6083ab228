package pdfwrite

import (
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/docmill/docmill/internal/engine/raster"
	"github.com/docmill/docmill/internal/engine/raster/fax"
	"github.com/docmill/docmill/internal/format"
	"github.com/docmill/docmill/internal/limits"
	"github.com/docmill/docmill/task"
)

const (
	// PDF allows pages with sides of these many points.
	shortestSide, longestSide = 3, 14_400
	// A photograph past this size is stored losslessly, which needs no second copy of its pixels.
	largestPhotograph = 60_000_000
	photographQuality = 92
)

// FromImage writes a PDF with a page for each page of an image that options.Pages selects, and returns their number.
// It is PDF/A-2b if options.PDFA is set.
func FromImage(source, destination string, f format.Format, options task.Options, bounds limits.Limits) (pages int, warnings []task.Warning, err error) {
	file, err := raster.Open(source, f, bounds)
	if err != nil {
		return 0, nil, err
	}
	defer file.Close()
	selected, err := options.SelectPages(file.Pages())
	if err != nil {
		return 0, nil, err
	}
	document, err := Create(destination, options.PDFA)
	if err != nil {
		return 0, nil, err
	}
	defer func() { err = errors.Join(err, document.Close()) }()
	for _, number := range selected {
		page, err := file.Page(number)
		if err != nil {
			return 0, nil, err
		}
		warnings = append(warnings, page.Warnings...)
		if err := document.AddImage(page); err != nil {
			return 0, nil, err
		}
	}
	return len(selected), warnings, nil
}

// Document is a new PDF of images.
type Document struct {
	file  *os.File
	w     *writer
	pdfa  bool
	tree  ref
	pages []string
}

// Create starts a PDF, which is complete after [Document.Close].
func Create(path string, pdfa bool) (*Document, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	w := newWriter(file, 0, 1)
	w.printf("%%PDF-1.7\n%%\xe6\x96\x87\xe6\xa1\xa3\n")
	return &Document{file: file, w: w, pdfa: pdfa, tree: w.reserve()}, nil
}

// Close finishes the PDF.
func (d *Document) Close() error {
	d.w.put(d.tree, "<</Type/Pages/Count %d/Kids[%s]>>", len(d.pages), strings.Join(d.pages, "\n"))
	conformance := ""
	if d.pdfa {
		conformance = d.w.archiveEntries()
	}
	root := d.w.add("<</Type/Catalog/Pages %s%s>>", d.tree, conformance)
	return errors.Join(d.w.finish(fmt.Sprintf("/Root %s/ID[<%[2]x><%[2]x>]", root, d.w.digest.Sum(nil))), d.file.Close())
}

// PageSize returns the size in points of the page that an image becomes.
func PageSize(page *raster.Page) (width, height float64) {
	width, height = page.Points()
	factor := min(max(1, shortestSide/min(width, height)), longestSide/max(width, height))
	return max(shortestSide, width*factor), max(shortestSide, height*factor)
}

// AddImage adds a page that an image fills.
func (d *Document) AddImage(page *raster.Page) error {
	picture, err := d.w.picture(page)
	if err != nil {
		return err
	}
	width, height := PageSize(page)
	// The pixels are stored as they came, and their orientation is in where three of their corners go.
	corner := func(right, down int) (float64, float64) {
		x, y := page.Orientation.Map(right, down, 1, 1)
		return float64(x) * width, float64(1-y) * height
	}
	x, y := corner(0, 1)
	rightX, rightY := corner(1, 1)
	topX, topY := corner(0, 0)
	content := d.w.stream("", fmt.Appendf(nil, "q %s cm/Scan Do Q", numbers(rightX-x, rightY-y, topX-x, topY-y, x, y)))
	d.pages = append(d.pages, d.w.add("<</Type/Page/Parent %s/MediaBox[0 0 %s]/Resources<</XObject<</Scan %s>>>>/Contents %s>>",
		d.tree, numbers(width, height), picture, content).String())
	return nil
}

// picture stores a page's pixels in the form that suits them.
func (w *writer) picture(page *raster.Page) (ref, error) {
	width, height := page.Orientation.Size(page.Width, page.Height)
	entries := func(gray bool, depth int, filter string) string {
		space := "DeviceRGB"
		if gray {
			space = "DeviceGray"
		}
		return fmt.Sprintf("/Type/XObject/Subtype/Image/Width %d/Height %d/ColorSpace/%s/BitsPerComponent %d/Filter/%s",
			width, height, space, depth, filter)
	}
	if page.JPEG != nil {
		return w.streamFrom(entries(page.Gray, 8, "DCTDecode"), func(out io.Writer) error {
			_, err := io.Copy(out, io.NewSectionReader(page.JPEG, 0, page.JPEG.Size()))
			return err
		})
	}
	if page.Lossy && width*height <= largestPhotograph && max(width, height) < 65_500 {
		return w.streamFrom(entries(page.Gray, 8, "DCTDecode"), func(out io.Writer) error {
			stored := *page
			stored.Orientation = raster.Upright
			return jpeg.Encode(out, stored.Render(width, height), &jpeg.Options{Quality: photographQuality})
		})
	}
	gray := page.Gray || !anyRow(page.Rows(4), height, hasColour)
	if gray && !anyRow(page.Rows(1), height, hasShades) {
		parameters := fmt.Sprintf("/DecodeParms<</K -1/Columns %d/Rows %d>>", width, height)
		return w.stream(entries(true, 1, "CCITTFaxDecode")+parameters, fax.EncodeGroup4(width, height, page.Rows(1))), nil
	}
	channels, colours := 4, 3
	if gray {
		channels, colours = 1, 1
	}
	parameters := fmt.Sprintf("/DecodeParms<</Predictor 12/Colors %d/Columns %d>>", colours, width)
	return w.streamFrom(entries(gray, 8, "FlateDecode")+parameters, func(out io.Writer) error {
		const differenceFromAbove = 2
		w.deflater.Reset(out)
		rows, above, filtered := page.Rows(channels), make([]byte, width*colours), make([]byte, 1+width*colours)
		filtered[0] = differenceFromAbove
		for y := range height {
			row := rows(y)
			for x := range width {
				for c, sample := range row[x*channels:][:colours] {
					filtered[1+x*colours+c], above[x*colours+c] = sample-above[x*colours+c], sample
				}
			}
			if _, err := w.deflater.Write(filtered); err != nil {
				return err
			}
		}
		return w.deflater.Close()
	})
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

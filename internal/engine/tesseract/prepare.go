package tesseract

import (
	"image"
	"math"
	"slices"

	"github.com/docmill/docmill/internal/engine/raster"
)

const (
	// MaxPixels is the most pixels of a page that are read. A larger page is reduced.
	MaxPixels = 48_000_000
	// longestSide leaves room for straightening within Tesseract's 16-bit coordinates.
	longestSide = 26_000
	// surveyPixels holds an A4 page at 300 dpi.
	surveyPixels = 9_000_000
	// leastSkew is the tilt, in radians, that Tesseract is left to cope with.
	leastSkew  = 0.4 * math.Pi / 180
	mostGrowth = 4
)

const (
	// Letters are brought to an extent in this range, in pixels. Recognition scales each line to a fixed height, so
	// larger ones only slow the layout analysis down.
	smallestLetter, largestLetter = 18, 36
	// slack is the least factor that is worth scaling by, which blurs a little.
	slack = 1.25
)

// quickLetter is the extent that is enough for clear alphabetic print: that of 11 points at 200 dpi.
const quickLetter = 16

// Picture is a page to read.
type Picture struct {
	// Width and Height are the size, in square pixels, at which the page shows all its detail.
	Width, Height float64
	// Render draws the page. The image has no gaps between its rows, and may be changed.
	Render func(width, height int) (*image.Gray, error)
}

// sheet is a page made ready for reading: evenly lit, straight, with a margin, and with letters of a good size.
type sheet struct {
	survey
	pixels *image.Gray
	// page is the size of the page itself, which lies in the middle of pixels, turned back by tilt.
	page image.Point
	tilt float64
}

// fit returns the picture's size times a factor, or as near to that as can be read.
func (p Picture) fit(factor float64, maxPixels int) image.Point {
	factor = min(factor, longestSide/max(p.Width, p.Height))
	return image.Pt(raster.Fit(p.Width*factor, p.Height*factor, maxPixels))
}

// Reduced reports whether the picture is too large to be read in full detail.
func (p Picture) Reduced() bool {
	return p.Width*p.Height > MaxPixels || max(p.Width, p.Height) > longestSide
}

func (p Picture) look(size image.Point) (*image.Gray, survey, error) {
	pixels, err := p.Render(size.X, size.Y)
	if err != nil || !evenLight(pixels) {
		return pixels, survey{}, err
	}
	return pixels, surveyOf(pixels), nil
}

func prepare(picture Picture, straighten bool) (sheet, error) {
	size := picture.fit(1, surveyPixels)
	pixels, found, err := picture.look(size)
	if err != nil {
		return sheet{}, err
	}
	if full := picture.fit(1, MaxPixels); full != size && found.zoom() > 1 {
		size = picture.fit(min(1, found.zoom()*float64(size.X)/picture.Width), MaxPixels)
		if pixels, found, err = picture.look(size); err != nil {
			return sheet{}, err
		}
	}
	if found.size == 0 && !found.inked {
		return sheet{pixels: pixels, page: size}, nil
	}
	s := sheet{page: picture.fit(found.zoom()*float64(size.X)/picture.Width, MaxPixels)}
	if tilt := found.skew(); straighten && math.Abs(tilt) >= leastSkew {
		s.tilt = tilt
	}
	s.pixels = raster.RotateGray(scaleTo(pixels, s.page), -s.tilt, smallestLetter, 0xff)
	s.survey = surveyOf(s.pixels)
	s.inked = found.inked
	return s, nil
}

// zoom returns the factor that gives the letters a good size.
func (s survey) zoom() float64 {
	if s.size == 0 {
		return mostGrowth / 2
	}
	switch size := s.letterExtent(); {
	case size < smallestLetter:
		return min(mostGrowth, smallestLetter*slack/size)
	case size > largestLetter:
		return largestLetter / slack / size
	default:
		return 1
	}
}

// letterExtent gives small print a say, but not so much that the dots of a picture could blow the page up.
func (s survey) letterExtent() float64 { return max(float64(s.small)*1.25, float64(s.size)*0.6) }

func scaleTo(pixels *image.Gray, size image.Point) *image.Gray {
	if size == pixels.Rect.Size() {
		return pixels
	}
	return raster.ScaleGray(pixels, size.X, size.Y)
}

// turned returns the sheet turned clockwise by a multiple of 90 degrees.
func (s sheet) turned(degrees int) sheet {
	if degrees == 0 {
		return s
	}
	o := raster.Turn(degrees)
	marks := make([]mark, len(s.marks))
	for i, m := range s.marks {
		marks[i] = mark{Min: image.Pt(o.Map(m.Min.X, m.Min.Y, s.pixels.Rect.Dx(), s.pixels.Rect.Dy())),
			Max: image.Pt(o.Map(m.Max.X, m.Max.Y, s.pixels.Rect.Dx(), s.pixels.Rect.Dy()))}.Canon()
	}
	s.marks, s.letters = marks, s.among(slices.Clone(marks)).letters
	s.pixels, s.page = o.Apply(s.pixels), image.Pt(o.Size(s.page.X, s.page.Y))
	return s
}

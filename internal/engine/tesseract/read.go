package tesseract

import (
	"image"
	"math"
	"slices"
	"strings"
)

// Confidences, from 0 to 100.
const (
	// sure is reached by print that is read the right way up, in the right language.
	sure = 80
	// plausible is rarely reached by anything else.
	plausible = 60
	// clearLead is by how much a reading must beat the one that is expected.
	clearLead = 10
)

// nominalDPI is about what a page of ordinary print has once its letters are scaled.
const nominalDPI = 300

// Reading is the text of a page.
type Reading struct {
	// Turn is by how many degrees the picture must be turned clockwise to stand upright.
	Turn int
	// Page is the size of the upright page in pixels.
	Page image.Point
	// Tilt is by how many radians the lines must be turned clockwise, about the page's centre, to lie on their print.
	Tilt  float64
	Lines []Line
	// Illegible counts the lines that were read as nonsense, or could not be read at all.
	Illegible int
	// Inked is set when the page is not blank.
	Inked bool
}

// Confidence returns how sure the engine is of the page as a whole, from 0 to 100.
func (r Reading) Confidence() float64 { return tallyOf(r.Lines...).confidence() }

// OnPage returns the upright box around where a word's or a line's box lies on the page.
func (r Reading) OnPage(box image.Rectangle) image.Rectangle {
	sin, cos := math.Sincos(r.Tilt)
	twice := box.Min.Add(box.Max).Sub(r.Page)
	x := (float64(r.Page.X) + float64(twice.X)*cos - float64(twice.Y)*sin) / 2
	y := (float64(r.Page.Y) + float64(twice.X)*sin + float64(twice.Y)*cos) / 2
	width, height := float64(box.Dx())/2, float64(box.Dy())/2
	width, height = width*cos+height*math.Abs(sin), height*cos+width*math.Abs(sin)
	return image.Rect(int(x-width), int(y-height), int(math.Ceil(x+width)), int(math.Ceil(y+height)))
}

// Reader reads pages in a set of languages.
//
// Chinese, Japanese and Korean have an engine apart from the other languages. In one engine, Tesseract tries every
// language on each doubtful word, which is slow, and puts Latin nonsense into Chinese sentences.
type Reader struct {
	// One of these may be nil.
	alphabetic, ideographic *engine
}

// NewReader loads the languages. It is valid until the next call. Its error says what to install.
func NewReader(languages []string) (_ *Reader, err error) {
	var alphabetic, ideographic []string
	for _, language := range languages {
		group := &alphabetic
		if slices.ContainsFunc([]string{"chi_", "jpn", "kor", "Han"}, func(prefix string) bool { return strings.HasPrefix(language, prefix) }) {
			group = &ideographic
		}
		if !slices.Contains(*group, language) {
			*group = append(*group, language)
		}
	}
	r := &Reader{}
	if len(alphabetic) > 0 {
		r.alphabetic, err = engineFor(alphabetic)
	}
	if len(ideographic) > 0 && err == nil {
		r.ideographic, err = engineFor(ideographic)
	}
	return r, err
}

// Read reads a page, whichever way up it is. What it gives depends on no other page.
func (r *Reader) Read(picture Picture) (Reading, error) {
	s, err := prepare(picture, true)
	if err != nil || s.size == 0 && !s.inked {
		return Reading{Page: s.page}, err
	}
	reading, err := r.readSheet(s)
	if err != nil || s.tilt == 0 || reading.Confidence() >= plausible {
		return reading, err
	}
	// A picture or a watermark may have been taken for tilted text.
	if s, err = prepare(picture, false); err != nil {
		return Reading{}, err
	}
	level, err := r.readSheet(s)
	if tallyOf(level.Lines...).sure > tallyOf(reading.Lines...).sure {
		return level, err
	}
	return reading, err
}

func (r *Reader) readSheet(s sheet) (Reading, error) {
	best, err := r.probe(s)
	if err != nil {
		return Reading{}, err
	}
	s = best.sheet
	lines, err := r.readLayout(best)
	if err != nil {
		return Reading{}, err
	}
	// A column of single signs may be taken for a line that runs down the page. Its cells are found again as rows.
	lines = slices.DeleteFunc(lines, func(l Line) bool { return l.runsDown() && tallyOf(l).confidence() < plausible })
	for i := range lines {
		if lines[i], err = r.reconsider(s, lines[i], best.engine); err != nil {
			return Reading{}, err
		}
	}
	reading := Reading{Turn: best.turn, Page: s.page, Tilt: s.tilt, Lines: lines, Inked: s.inked}
	if err := r.addMissed(s, &reading, best.engine); err != nil {
		return Reading{}, err
	}
	margin := s.pixels.Rect.Size().Sub(s.page).Div(2)
	for i := range reading.Lines {
		line := &reading.Lines[i]
		if read := tallyOf(*line); read.letters >= sentence && read.confidence() < plausible-clearLead {
			reading.Illegible++
		}
		s.space(line)
		line.Box = line.Box.Sub(margin)
		for j := range line.Words {
			line.Words[j].Box = line.Words[j].Box.Sub(margin)
		}
	}
	return reading, nil
}

// readLayout finds and reads the page's lines. Clear alphabetic print is read as well from a smaller copy, in far
// less time; a line that is then in doubt is read again from the page itself.
func (r *Reader) readLayout(best attempt) ([]Line, error) {
	const fullPage = 500 // letters
	s, e := best.sheet, best.engine
	factor := quickLetter / s.letterExtent()
	if e != r.alphabetic || best.score < sure || len(s.letters) < fullPage || factor > 1/slack {
		return e.read(s.pixels, s.pixels.Rect, wholePage, nominalDPI)
	}
	size := s.pixels.Rect.Size()
	smaller := scaleTo(s.pixels, image.Pt(max(1, int(float64(size.X)*factor)), max(1, int(float64(size.Y)*factor))))
	enlarge := func(box image.Rectangle) image.Rectangle {
		point := func(p image.Point) image.Point {
			return image.Pt(p.X*size.X/smaller.Rect.Dx(), p.Y*size.Y/smaller.Rect.Dy())
		}
		return image.Rectangle{Min: point(box.Min), Max: point(box.Max)}
	}
	lines, err := e.read(smaller, smaller.Rect, wholePage, int(nominalDPI*factor))
	for i := 0; i < len(lines) && err == nil; i++ {
		line := &lines[i]
		line.Box = enlarge(line.Box)
		for j := range line.Words {
			line.Words[j].Box = enlarge(line.Words[j].Box)
		}
		if doubted := tallyOf(*line).confidence(); doubted < sure+clearLead/2 && !line.runsDown() {
			var again Line
			if again, err = s.readRow(e, line.Box); tallyOf(again).confidence() > doubted {
				line.Words = again.Words
			}
		}
	}
	return lines, err
}

// readRow reads a box that holds one line.
func (s sheet) readRow(e *engine, row image.Rectangle) (Line, error) {
	lines, err := e.read(s.pixels, row.Inset(-max(2, row.Dy()/6)), rawLine, nominalDPI)
	line := Line{Box: row}
	for _, part := range lines {
		line.Words = append(line.Words, part.Words...)
	}
	return line, err
}

// space decides where a line has spaces: between words, and in Chinese only across a gap as between table cells.
func (s sheet) space(line *Line) {
	for i := 1; i < len(line.Words); i++ {
		before, word := line.Words[i-1], &line.Words[i]
		between := image.Rect(before.Box.Min.X, line.Box.Min.Y, word.Box.Max.X, line.Box.Max.Y)
		word.Spaced = !adjoin(before.Text, word.Text) || 2*s.widestGap(between) > 3*line.Box.Dy()
	}
}

// widestGap measures the longest run of columns without ink in an area.
func (s sheet) widestGap(area image.Rectangle) (widest int) {
	area = area.Intersect(s.pixels.Rect)
	for x, gap := area.Min.X, 0; x < area.Max.X; x++ {
		gap++
		for y := area.Min.Y; y < area.Max.Y && gap > 0; y++ {
			if s.pixels.Pix[s.pixels.PixOffset(x, y)] <= s.paleInk() {
				gap = 0
			}
		}
		widest = max(widest, gap)
	}
	return widest
}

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

const (
	// A page is probed by this many rows, each cut to this many times its height.
	probeRows, probeLength = 3, 14
	// nominalDPI is about what a page of ordinary print has once its letters are scaled.
	nominalDPI = 220
)

// Reading is the text of a page.
type Reading struct {
	// Turn is by how many degrees the picture must be turned clockwise to stand upright.
	Turn int
	// Page is the size of the upright page in pixels.
	Page image.Point
	// Tilt is by how many radians the lines must be turned clockwise, about the page's centre, to lie on their print.
	Tilt  float64
	Lines []Line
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
type Reader struct {
	// Chinese, Japanese and Korean have an engine apart from the other languages. In one engine, Tesseract tries
	// every language on each doubtful word, which is slow, and puts Latin nonsense into Chinese sentences.
	engines []*engine
}

// NewReader loads the languages. It is valid until the next call. Its error says what to install.
func NewReader(languages []string) (*Reader, error) {
	var groups [2][]string
	for _, language := range languages {
		group := 0
		if slices.ContainsFunc([]string{"chi_", "jpn", "kor", "Han"}, func(prefix string) bool { return strings.HasPrefix(language, prefix) }) {
			group = 1
		}
		if !slices.Contains(groups[group], language) {
			groups[group] = append(groups[group], language)
		}
	}
	reader := &Reader{}
	for _, group := range groups {
		if len(group) == 0 {
			continue
		}
		e, err := engineFor(group)
		if err != nil {
			return nil, err
		}
		reader.engines = append(reader.engines, e)
	}
	return reader, nil
}

// Read reads a page, whichever way up it is. What it gives depends on no other page.
func (r *Reader) Read(picture Picture) (Reading, error) {
	s, err := prepare(picture)
	if err != nil || s.size == 0 && !s.inked {
		return Reading{Page: s.page}, err
	}
	best, err := r.probe(s)
	if err != nil {
		return Reading{}, err
	}
	s = best.sheet
	lines, err := best.engine.read(s.pixels, s.pixels.Rect, wholePage, nominalDPI)
	if err != nil {
		return Reading{}, err
	}
	for i := range lines {
		if lines[i], err = r.reconsider(s, lines[i], best.engine); err != nil {
			return Reading{}, err
		}
	}
	if lines, err = r.addMissed(s, lines, best.engine); err != nil {
		return Reading{}, err
	}
	margin := s.pixels.Rect.Size().Sub(s.page).Div(2)
	for i := range lines {
		line := &lines[i]
		s.space(line)
		line.Box = line.Box.Sub(margin)
		for j := range line.Words {
			line.Words[j].Box = line.Words[j].Box.Sub(margin)
		}
	}
	return Reading{Turn: best.turn, Page: s.page, Tilt: s.tilt, Lines: lines, Inked: s.inked}, nil
}

// attempt is a way to read a page.
type attempt struct {
	sheet  sheet
	turn   int
	engine *engine
	score  float64
}

// probe finds the page's orientation and main script by reading a few short rows. That takes a tenth of the time of
// Tesseract's own detection, and works on a single line.
func (r *Reader) probe(s sheet) (attempt, error) {
	turns := []int{0, 180, 90, 270}
	if s.transposed().runsAcross() > s.runsAcross() {
		turns = []int{90, 270, 0, 180}
	}
	upright := attempt{sheet: s, engine: r.engines[0]}
	best := upright
	for _, turn := range turns {
		turned := s.turned(turn)
		rows := turned.rows(2 * s.size)
		for _, e := range r.engines {
			var read tally
			for i := range min(probeRows, len(rows)) {
				// Rows are taken from among the longer ones, so that one odd paragraph does not decide.
				row := rows[i*max(1, len(rows)/3/probeRows)]
				row.Max.X = min(row.Max.X, row.Min.X+probeLength*row.Dy())
				line, err := turned.readRow(e, row)
				if err != nil {
					return best, err
				}
				read.add(line.Words...)
			}
			// A few letters prove little: upside down, "on" is "uo".
			tried := attempt{turned, turn, e, read.sure / (read.letters + 2)}
			if tried.score >= sure {
				return tried, nil
			}
			if tried.score > best.score {
				best = tried
			}
			if turn == 0 && tried.score > upright.score {
				upright = tried
			}
		}
	}
	if best.score < plausible-clearLead || best.score < upright.score+clearLead {
		return upright, nil
	}
	return best, nil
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

// reconsider reads a doubtful line in the other script, and returns the better reading.
func (r *Reader) reconsider(s sheet, line Line, used *engine) (Line, error) {
	if !slices.ContainsFunc(line.Words, func(w Word) bool { return w.Confidence < plausible }) && tallyOf(line).confidence() >= sure {
		return line, nil
	}
	for _, e := range r.engines {
		if e == used {
			continue
		}
		other, err := s.readRow(e, line.Box)
		if err != nil {
			return line, err
		}
		if tallyOf(other).confidence() > max(plausible, tallyOf(line).confidence()) {
			line.Words = other.Words
		}
	}
	return line, nil
}

// addMissed reads the rows that the layout analysis passed over, as it does with lone words and some table cells.
func (r *Reader) addMissed(s sheet, lines []Line, main *engine) ([]Line, error) {
	const mostFailures = 12 // beyond these, the rows are the grain of a picture
	failures := 0
	for _, row := range s.rows(2 * s.size) {
		if failures == mostFailures {
			break
		}
		if slices.ContainsFunc(lines, func(l Line) bool {
			shared := l.Box.Intersect(row)
			return 3*shared.Dy() > min(row.Dy(), l.Box.Dy())
		}) {
			continue
		}
		line, err := s.readRow(main, row)
		if err == nil {
			line, err = r.reconsider(s, line, main)
		}
		if err != nil {
			return nil, err
		}
		if read := tallyOf(line); read.confidence() < plausible || read.letters < 3 && read.confidence() < sure+clearLead {
			failures++
			continue
		}
		lines = slices.Insert(lines, placeOf(row, lines), line)
	}
	return lines, nil
}

// placeOf returns where a row belongs in reading order: after its neighbour to the left, or else the line above it.
func placeOf(row image.Rectangle, lines []Line) int {
	place, nearest := 0, image.Pt(1<<30, 0)
	for i, line := range lines {
		distance := image.Pt(max(0, row.Min.Y-(line.Box.Min.Y+line.Box.Max.Y)/2), max(0, row.Min.X-line.Box.Max.X))
		before := distance.X > 0 || line.Box.Min.Y < row.Max.Y && line.Box.Min.X < row.Min.X
		if before && (distance.X < nearest.X || distance.X == nearest.X && distance.Y <= nearest.Y) {
			place, nearest = i+1, distance
		}
	}
	return place
}

func (s sheet) space(line *Line) {
	for i := 1; i < len(line.Words); i++ {
		line.Words[i].Spaced = !adjoin(line.Words[i-1].Text, line.Words[i].Text)
	}
}

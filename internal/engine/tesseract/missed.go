package tesseract

import (
	"image"
	"slices"
)

// sentence is the number of letters from which a line is more than a stray mark.
const sentence = 12

// addMissed reads the rows that the layout analysis passed over or tore apart, as it does with huge titles, lone
// words, some table cells, pale print beside black, and light print on a dark band.
func (r *Reader) addMissed(s sheet, reading *Reading, main *engine) error {
	const mostFailures = 12 // beyond these, the rows are the grain of a picture
	const usual = 1
	var tried []image.Rectangle
	for pass, found := range []survey{
		s.sized(4 * s.size),
		usual: s.survey,
		s.among(connect(strokesOf(s.pixels, shades{0, s.paleInk()}))),
		s.among(connect(strokesOf(s.pixels, shades{s.ink + 1, 0xff}))),
	} {
		failures := 0
		for _, row := range found.rows(2 * found.size) {
			if failures == mostFailures {
				break
			}
			if covered(row, reading.Lines) || pass != usual && 2*row.Dx() < 3*row.Dy() || slices.ContainsFunc(tried, row.Inset(speck).In) {
				continue
			}
			if pass >= usual {
				tried = append(tried, row)
			}
			line, err := r.readMissed(sheet{survey: found, pixels: s.pixels}, row, main)
			if err != nil {
				return err
			}
			if !reading.adopt(line) {
				failures++
				if pass == usual && tallyOf(line).letters >= sentence {
					reading.Illegible++
				}
			}
		}
	}
	return nil
}

func (r *Reader) readMissed(s sheet, row image.Rectangle, main *engine) (Line, error) {
	line, err := s.readRow(main, row)
	if err != nil {
		return line, err
	}
	return r.reconsider(s, line, main)
}

// adopt adds a line that was read well enough, in place of the nonsense that was read there before.
func (r *Reading) adopt(line Line) bool {
	read := tallyOf(line)
	torn := func(old Line) bool {
		return sharesRow(old.Box, line.Box) && 2*old.Box.Intersect(line.Box).Dx() > old.Box.Dx()
	}
	if read.confidence() < sure && (read.confidence() < plausible || read.letters < 3 || slices.ContainsFunc(r.Lines, torn)) {
		return false
	}
	r.Lines = slices.DeleteFunc(r.Lines, torn)
	r.Lines = slices.Insert(r.Lines, placeOf(line.Box, r.Lines), line)
	return true
}

// covered reports whether a row has been read, by a line that makes sense or that reaches well beyond it.
func covered(row image.Rectangle, lines []Line) bool {
	return slices.ContainsFunc(lines, func(l Line) bool {
		read := tallyOf(l)
		return sharesRow(l.Box, row) && (read.confidence() >= plausible && (read.letters > 2 || l.Box.Dx() > row.Dx()/2) || !l.Box.Inset(l.Box.Dy()/3).In(row))
	})
}

func sharesRow(a, b image.Rectangle) bool { return 3*a.Intersect(b).Dy() > min(a.Dy(), b.Dy()) }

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

package tesseract

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// speck is the extent in pixels up to which a mark is dust.
const speck = 4

// stroke is a horizontal run of ink.
type stroke struct{ y, left, right int32 }

// mark is the box around a connected piece of ink.
type mark = image.Rectangle

// shades is the range of levels that counts as ink.
type shades struct{ darkest, lightest uint8 }

func strokesOf(page *image.Gray, ink shades) []stroke {
	span := ink.lightest - ink.darkest
	var strokes []stroke
	for y := range page.Rect.Dy() {
		row := page.Pix[y*page.Stride:][:page.Rect.Dx()]
		for x := 0; x < len(row); x++ {
			if row[x]-ink.darkest > span {
				continue
			}
			left := x
			for x < len(row) && row[x]-ink.darkest <= span {
				x++
			}
			strokes = append(strokes, stroke{int32(y), int32(left), int32(x)})
		}
	}
	return strokes
}

// connect joins strokes that touch. They must be in order of rows, and within a row from the left.
func connect(strokes []stroke) []mark {
	parents := make([]int32, len(strokes))
	root := func(i int32) int32 {
		for parents[i] != i {
			parents[i] = parents[parents[i]]
			i = parents[i]
		}
		return i
	}
	above := 0
	for i, s := range strokes {
		parents[i] = int32(i)
		for strokes[above].y < s.y-1 || strokes[above].y < s.y && strokes[above].right < s.left {
			above++
		}
		for j := above; strokes[j].y < s.y && strokes[j].left <= s.right; j++ {
			a, b := root(int32(i)), root(int32(j))
			parents[max(a, b)] = min(a, b)
		}
	}
	var marks []mark
	markOf := make([]int32, len(strokes))
	for i, s := range strokes {
		box := image.Rect(int(s.left), int(s.y), int(s.right), int(s.y)+1)
		if first := root(int32(i)); first == int32(i) {
			markOf[i], marks = int32(len(marks)), append(marks, box)
		} else {
			marks[markOf[first]] = marks[markOf[first]].Union(box)
		}
	}
	return marks
}

func extent(m mark) int { return max(m.Dx(), m.Dy()) }

// survey is what the ink on a page says about its text, before any of it is read.
type survey struct {
	// size is the extent of a typical letter in pixels, or 0 if there is none. small is that of the small print.
	size, small int
	// letters are those of the marks that could be letters or their parts.
	marks, letters []mark
	// inked is set when the page holds more than specks.
	inked bool
	// ink is the lightest level that is ink, and paper the usual level of what is not.
	ink, paper uint8
}

func surveyOf(page *image.Gray) survey {
	var s survey
	s.ink, s.paper = inkLevel(page)
	marks := connect(strokesOf(page, shades{0, s.ink}))
	s.inked = slices.ContainsFunc(marks, func(m mark) bool {
		return min(m.Dx(), m.Dy()) > speck+min(page.Rect.Dx(), page.Rect.Dy())/400
	})
	s.marks = slices.DeleteFunc(marks, func(m mark) bool { return extent(m) > extent(page.Rect)*3/4 })
	return s.sized(speck)
}

// paleInk is the lightest level of print that is paler than the rest.
func (s survey) paleInk() uint8 { return s.ink + (s.paper-s.ink)/2 }

// sized returns the survey with the letter size of the marks above an extent.
func (s survey) sized(above int) survey {
	var extents []int
	total := 0
	for _, m := range s.marks {
		// Rules are left out, and a mark counts by its extent, so that dust counts for little.
		if e := extent(m); e > above && e < 5*min(m.Dx(), m.Dy()) {
			extents, total = append(extents, e), total+e
		}
	}
	slices.Sort(extents)
	s.size, s.small = 0, 0
	sum := 0
	for _, e := range extents {
		if sum += e; s.small == 0 && sum >= total/4 {
			s.small = e
		}
		if sum >= total*3/5 {
			s.size = e
			break
		}
	}
	return s.among(slices.Clone(s.marks))
}

// among returns the survey with those of the marks that are about as large as its letters.
func (s survey) among(marks []mark) survey {
	s.letters = slices.DeleteFunc(marks, func(m mark) bool { return extent(m) < s.size/3 || extent(m) > 4*s.size })
	return s
}

// transposed returns the survey of the page mirrored along its diagonal, where columns are rows.
func (s survey) transposed() survey {
	s.letters = slices.Clone(s.letters)
	for i, m := range s.letters {
		s.letters[i] = transpose(m)
	}
	return s
}

func transpose(m mark) mark { return image.Rect(m.Min.Y, m.Min.X, m.Max.Y, m.Max.X) }

// skew returns the angle by which the text is tilted clockwise from the nearest axis, in radians.
func (s survey) skew() float64 {
	const fewestLetters, clearGain = 16, 1.15
	if len(s.letters) < fewestLetters {
		return 0
	}
	angle, best, level := s.slope()
	if sideways, sidewaysBest, sidewaysLevel := s.transposed().slope(); sidewaysBest > best {
		angle, best, level = -sideways, sidewaysBest, sidewaysLevel
	}
	if best < clearGain*level {
		return 0
	}
	return angle
}

// slope finds the angle along which letters line up best, how sharply they do so there, and along the horizontal.
func (s survey) slope() (angle, best, level float64) {
	const degree, widest, mostLetters = math.Pi / 180, 30, 2000
	var reach int
	for _, m := range s.letters {
		reach = max(reach, m.Max.X+m.Max.Y)
	}
	bin := float64(s.size) / 4
	counts := make([]float64, int(2*float64(reach)/bin)+16)
	sharpness := func(angle float64) (sum float64) {
		clear(counts)
		sin, cos := math.Sincos(angle)
		for i := 0; i < len(s.letters); i += 1 + len(s.letters)/mostLetters {
			centre := s.letters[i].Min.Add(s.letters[i].Max)
			at := ((float64(centre.Y)*cos-float64(centre.X)*sin)/2+float64(reach))/bin + 7
			share := at - math.Floor(at)
			counts[int(at)] += 1 - share
			counts[int(at)+1] += share
		}
		// Each band is set against the one a letter further on, so that the outline of the text counts for nothing.
		for i := range counts[6:] {
			edge := counts[i] + 2*counts[i+1] + counts[i+2] - counts[i+4] - 2*counts[i+5] - counts[i+6]
			sum += edge * edge
		}
		return sum
	}
	level = sharpness(0)
	best = level
	for _, search := range []struct{ step, steps float64 }{{degree / 2, 2 * widest}, {degree / 20, 9}} {
		around := angle
		for i := -search.steps; i <= search.steps; i++ {
			if sum := sharpness(around + i*search.step); sum > best {
				best, angle = sum, around+i*search.step
			}
		}
	}
	return angle, best, level
}

// rows chains letters that stand side by side, with at most gap between them. It returns the longest rows first.
func (s survey) rows(gap int) []image.Rectangle {
	letters := slices.SortedFunc(slices.Values(s.letters), func(a, b mark) int { return a.Min.X - b.Min.X })
	var done, open []image.Rectangle
	for _, m := range letters {
		joined := false
		kept := open[:0]
		for _, row := range open {
			shared := min(row.Max.Y, m.Max.Y) - max(row.Min.Y, m.Min.Y)
			switch {
			case row.Max.X+gap < m.Min.X:
				done = append(done, row)
			case 2*shared > min(row.Dy(), m.Dy()) && (!joined || row.Dx() < 2*s.size || m.Dx() < 2*s.size):
				m, joined = m.Union(row), true
			default:
				kept = append(kept, row)
			}
		}
		open = append(kept, m)
	}
	done = append(done, open...)
	done = slices.DeleteFunc(done, func(row image.Rectangle) bool { return 3*row.Dy() < 2*s.size || row.Dy() > 5*s.size })
	slices.SortFunc(done, func(a, b image.Rectangle) int {
		return cmp.Or(b.Dx()*a.Dy()-a.Dx()*b.Dy(), a.Min.Y-b.Min.Y, a.Min.X-b.Min.X)
	})
	return done
}

// runsAcross measures how much of the text stands in horizontal rows.
func (s survey) runsAcross() (length int) {
	for _, row := range s.rows(s.size * 2 / 3) {
		length += max(0, row.Dx()-2*row.Dy())
	}
	return length
}

package tesseract

import (
	"image"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line is a line of text. Boxes are in the pixels of the straightened page.
type Line struct {
	Box             image.Rectangle
	Words           []Word
	StartsParagraph bool
}

// Word is a word, or in Chinese and Japanese a few characters.
type Word struct {
	Text string
	Box  image.Rectangle
	// Confidence runs from 0 to 100.
	Confidence float64
	// Spaced is set when a space comes before the word.
	Spaced bool
}

// Text returns the line's words, with spaces where they belong.
func (l Line) Text() string {
	var text strings.Builder
	for _, word := range l.Words {
		if word.Spaced {
			text.WriteByte(' ')
		}
		text.WriteString(word.Text)
	}
	return text.String()
}

func (l Line) runsDown() bool {
	return l.Box.Dy() > 3*l.Box.Dx() && utf8.RuneCountInString(l.Text()) > 1
}

// unspaced reports whether a character belongs to a script that is written without spaces.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r >= 0x3000 && r <= 0x30ff || r >= 0xff00 && r <= 0xffef
}

// adjoin reports whether no space belongs between two words that stand close together.
func adjoin(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	first, _ := utf8.DecodeRuneInString(after)
	return unspaced(last) || unspaced(first)
}

// tally sums up how well something was read. A word counts by the room that its letters take.
type tally struct{ letters, sure float64 }

func (t *tally) add(words ...Word) {
	for _, word := range words {
		for _, r := range word.Text {
			weight := 1.0
			if unspaced(r) {
				weight = 2
			}
			t.letters += weight
			if unicode.IsLetter(r) || unicode.IsDigit(r) || len(word.Text) > 1 {
				t.sure += weight * word.Confidence
			} else {
				t.sure += weight * word.Confidence / 2 // specks and rules are read as lone signs, with confidence
			}
		}
	}
}

func (t tally) confidence() float64 { return t.sure / max(t.letters, 1) }

func tallyOf(lines ...Line) tally {
	var t tally
	for _, line := range lines {
		t.add(line.Words...)
	}
	return t
}

package charset

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/docmill/docmill/task"
)

// Confidences are chardet's, from 1 to 100.
const (
	// merelyValid is what a double-byte encoding scores for bytes that it can decode but has no reason to claim.
	merelyValid = 10
	// lead is how far the best reading must be ahead of a different one.
	lead = 8
	// overrules is what a double-byte encoding must score against a label that also fits.
	overrules = 50
)

// reading is a sample as one encoding gives it.
type reading struct {
	encoding   encoding.Encoding
	text       []byte
	confidence int
	doubleByte bool
}

// choose returns the encoding of a sample that is not all ASCII.
func choose(sample []byte, atEnd bool, declared encoding.Encoding) (encoding.Encoding, error) {
	if _, valid := decode(unicode.UTF8, sample, atEnd); valid {
		return unicode.UTF8, nil
	}
	readings := detect(sample, atEnd)
	clear := len(readings) == 1 || len(readings) > 1 && readings[0].confidence-readings[1].confidence >= lead
	clear = clear && (readings[0].confidence > merelyValid || isLatin(readings[0].encoding))
	// A label that could be read as ASCII is not on UTF-16, which would decode any bytes at all.
	if declared != nil && !strings.HasPrefix(nameOf(declared), "utf-16") {
		overruled := clear && readings[0].doubleByte && readings[0].confidence >= overrules
		if _, fits := decode(declared, sample, atEnd); fits && !overruled {
			return declared, nil
		}
	}
	if clear {
		return readings[0].encoding, nil
	}
	return nil, task.Errorf(task.UnknownEncoding, "the text is not UTF-8, and its bytes do not show which encoding it is: set the encoding option to %s", examples)
}

// detect returns the distinct readings that chardet proposes and that hold up, the likeliest first.
func detect(sample []byte, atEnd bool) []reading {
	results, _ := chardet.NewTextDetector().DetectAll(sample) // its only error says that there are none
	inRuns := highBytesInRuns(sample)
	var readings []reading
	for _, result := range results {
		proposed := Lookup(result.Charset)
		if proposed == unicode.UTF8 {
			// Nearly all of it is UTF-8, so any other reading would garble it. Decoding names the damaged place.
			return []reading{{encoding: proposed, confidence: 100}}
		}
		// chardet scores a Latin encoding by the ASCII words, which would make Latin of English with a little Chinese.
		if proposed == nil || isLatin(proposed) == inRuns && (inRuns || result.Confidence <= merelyValid) {
			continue
		}
		text, fits := decode(proposed, sample, atEnd)
		if fits && !slices.ContainsFunc(readings, func(r reading) bool { return bytes.Equal(r.text, text) }) {
			doubleByte := slices.Contains([]string{"zh", "ja", "ko"}, result.Language)
			readings = append(readings, reading{proposed, text, result.Confidence, doubleByte})
		}
	}
	return readings
}

func isLatin(e encoding.Encoding) bool {
	return slices.Contains([]string{"windows-1250", "windows-1252", "windows-1254", "iso-8859-2"}, nameOf(e))
}

// highBytesInRuns reports whether most bytes outside ASCII touch another. Accented Latin letters mostly stand alone.
func highBytesInRuns(sample []byte) bool {
	balance := 0
	for i, b := range sample {
		switch {
		case !isHigh(b):
		case i > 0 && isHigh(sample[i-1]), i+1 < len(sample) && isHigh(sample[i+1]):
			balance++
		default:
			balance--
		}
	}
	return balance > 0
}

// decode reads a sample, which unless atEnd may stop inside a character.
func decode(e encoding.Encoding, sample []byte, atEnd bool) (text []byte, valid bool) {
	text = make([]byte, 3*len(sample))
	written, _, err := newStrictDecoder(e, 0).Transform(text, sample, atEnd)
	return text[:written], task.CodeOf(err) != task.UnknownEncoding
}

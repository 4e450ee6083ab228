package tesseract

import (
	"image"
	"strings"
	"testing"
)

func TestAMissingEngineSaysWhatToInstall(t *testing.T) {
	if _, err := openLibrary("libtesseract.so.none"); err == nil || !strings.Contains(err.Error(), "apt-get install tesseract-ocr") {
		t.Errorf("got %v", err)
	}
}

func FuzzTable(f *testing.F) {
	f.Add("3\t1\t1\t1\t0\t0\t5\t5\t90\t20\t-1\t\n4\t1\t1\t1\t1\t0\t5\t5\t90\t20\t-1\t\n5\t1\t1\t1\t1\t1\t5\t5\t40\t20\t96.5\t合同\n")
	f.Fuzz(func(t *testing.T, table string) {
		for _, line := range parseTable(table, image.Pt(3, 4)) {
			if strings.TrimSpace(line.Text()) == "" {
				t.Errorf("a line has no text: %+v", line)
			}
		}
	})
}

package tesseract

import (
	"strings"
	"testing"
)

func TestAMissingEngineSaysWhatToInstall(t *testing.T) {
	if _, err := openLibrary("libtesseract.so.none"); err == nil || !strings.Contains(err.Error(), "apt-get install tesseract-ocr") {
		t.Errorf("got %v", err)
	}
}

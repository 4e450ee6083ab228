package office

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// samplePDF is laid out as LibreOffice writes one.
func samplePDF() []byte {
	head := "%PDF-1.6\n"
	tree := "1 0 obj\n<</Type/Pages\n/Kids[ 3 0 R 4 0 R ]\n/Count 2>>\nendobj\n"
	catalog := "2 0 obj\n<</Type/Catalog/Pages 1 0 R>>\nendobj\n"
	return fmt.Appendf(nil, "%sxref\n0 3\n0000000000 65535 f \n%010d 00000 n \n%010d 00000 n \ntrailer\n<</Size 3/Root 2 0 R>>\nstartxref\n%d\n%%%%EOF\n",
		head+tree+catalog, len(head), len(head+tree), len(head+tree+catalog))
}

func count(t *testing.T, path string, pdf []byte) (int, error) {
	if err := os.WriteFile(path, pdf, 0o600); err != nil {
		t.Fatal(err)
	}
	return countPages(path)
}

func TestOnlyAWholePDFIsCounted(t *testing.T) {
	path, whole := filepath.Join(t.TempDir(), "a.pdf"), samplePDF()
	if pages, err := count(t, path, whole); pages != 2 || err != nil {
		t.Fatalf("%d pages, %v", pages, err)
	}
	for cut := 1; cut < len(whole)-1; cut++ {
		for _, part := range [][]byte{whole[:cut], whole[cut:]} {
			if _, err := count(t, path, part); !errors.Is(err, errIncomplete) {
				t.Fatalf("%q: %v", part, err)
			}
		}
	}
}

func FuzzCountPages(f *testing.F) {
	f.Add(samplePDF())
	path := filepath.Join(f.TempDir(), "a.pdf")
	f.Fuzz(func(t *testing.T, pdf []byte) {
		if pages, err := count(t, path, pdf); err == nil && pages < 1 {
			t.Errorf("%d pages", pages)
		}
	})
}

package work

import (
	"slices"
	"testing"

	"github.com/docmill/docmill/task"
)

func TestPartsHoldEveryPageOnceAndSurviveTheirSpelling(t *testing.T) {
	var pages []int
	for page := 1; page <= 400; page++ {
		if page%7 == 0 {
			continue
		}
		pages = append(pages, page)
		parts := Divide(pages, 4)
		if len(pages) < 8 && parts == nil {
			continue
		}
		var joined []int
		for _, part := range parts {
			read, err := task.Options{Pages: PageSpec(part)}.SelectPages(400)
			if err != nil {
				t.Fatal(err)
			}
			joined = append(joined, read...)
		}
		if !slices.Equal(joined, pages) || len(parts)%2 != 0 || len(parts) > maxParts {
			t.Fatalf("%d pages make the parts %v", len(pages), parts)
		}
	}
}

func TestTheMainOutputComesFirst(t *testing.T) {
	want := []task.Output{{Name: "document.pdf"}, {Name: "text.txt"}, {Name: "pages.json"}, {Name: "page-99999.png"}, {Name: "page-100000.png"}}
	got := slices.Clone(want)
	slices.Reverse(got)
	if SortOutputs(got); !slices.Equal(got, want) {
		t.Fatal(got)
	}
}

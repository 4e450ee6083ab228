package task_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docmill/docmill/task"
)

func read(body string) (task.Request, error) {
	request, err := task.DecodeRequest([]byte(body))
	if err != nil {
		return request, err
	}
	return request.Normalize()
}

// with is a valid request with more members, which win over the first ones.
func with(members string) string {
	return `{"taskId":"a","type":"text","bucket":"b","key":"k",` + members + `}`
}

func TestARequestAsAJavaServiceWritesIt(t *testing.T) {
	got, err := read("\ufeff" + `{"taskId":9223372036854775807,"docId":42,"type":"OCR","bucket":"documents","key":"2026/合同 v2+final%.pdf",
		"priority":"High","size":null,"options":{"dpi":null,"languages":["chi_sim"],"pages":3},"metadata":{"tenant":7,"gone":null},
		"timestamp":1798272000000,"somethingNew":[1]}`)
	want := task.Request{
		Version: 1, TaskID: "9223372036854775807", DocID: "42", Type: task.OCR, Bucket: "documents", Key: "2026/合同 v2+final%.pdf",
		Priority: task.High, Options: task.Options{Languages: []string{"chi_sim"}, Pages: "3"}, Metadata: map[string]string{"tenant": "7"},
		Timestamp: time.Date(2026, 12, 26, 8, 0, 0, 0, time.UTC),
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestARefusalNamesItsCauseAndNeverAPassword(t *testing.T) {
	for body, want := range map[string]string{
		"\xff\xfe":                                                   "UTF-8",
		`{"options":{"password":"hunter2"`:                           "not valid JSON",
		`[]`:                                                         "not a JSON object",
		`{"type":"text"}`:                                            "taskId is missing",
		with(`"taskId":1.5`):                                         "taskId must be",
		with(`"taskId":"../a"`):                                      "taskId is",
		with(`"batchId":"a b"`):                                      "batchId is",
		with(`"type":"zip"`):                                         "[text ocr pdf images]",
		with(`"priority":"now"`):                                     "priority is",
		with(`"key":null`):                                           "key is missing",
		with(`"key":"a\u0000"`):                                      "key holds a NUL",
		with(`"size":-1`):                                            "size is",
		with(`"sha256":"abc"`):                                       "sha256 is",
		with(`"timestamp":"soon"`):                                   "timestamp must be",
		with(`"callbackUrl":"file:///a"`):                            "callbackUrl",
		with(`"version":2`):                                          "unsupported_version",
		with(`"options":{"colour":1}`):                               `option "colour" is unknown`,
		with(`"options":{"dpi":9999}`):                               "options.dpi",
		with(`"options":{"pages":"3-1"}`):                            "options.pages",
		with(`"options":{"ocr":"maybe"}`):                            "options.ocr",
		with(`"options":{"format":"gif"}`):                           "options.format",
		with(`"options":{"maxWidth":-1}`):                            "options.maxWidth",
		with(`"options":{"encoding":"a b"}`):                         "options.encoding",
		with(`"options":{"languages":["../x"]}`):                     "options.languages",
		with(`"options":{"password":["hunter2"]}`):                   "options.password",
		with(`"taskId":"` + strings.Repeat("x", 5000) + `"`):         "5000 characters",
		with(`"metadata":{"a":"` + strings.Repeat("x", 4096) + `"}`): "metadata is",
	} {
		if _, err := read(body); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || task.CodeOf(err).Transient() {
			t.Errorf("%.80s: got %v, want %q", body, err, want)
		}
	}
}

func TestSamenessIgnoresSpellingTheTimestampAndThePassword(t *testing.T) {
	hash := func(members string) []byte {
		request, err := read(with(members))
		if err != nil {
			t.Fatal(err)
		}
		return request.Hash()
	}
	plain := hash(`"version":1`)
	for members, same := range map[string]bool{
		`"type":"TEXT","docId":"b/k","priority":"normal","metadata":{}`:    true,
		`"timestamp":"2026-12-26 08:00:00","options":{"password":"other"}`: true,
		`"options":{"dpi":150,"format":"PNG","ocr":"auto"}`:                true,
		`"options":{"dpi":151}`: false, `"key":"K"`: false, `"ordered":true`: false, `"metadata":{"a":"b"}`: false,
	} {
		if bytes.Equal(hash(members), plain) != same {
			t.Errorf("%s: the same is %t", members, !same)
		}
	}
}

func TestPagesAreClampedToTheDocument(t *testing.T) {
	for spec, want := range map[string][]int{"": {1, 2, 3, 4}, "4,1-2,2": {1, 2, 4}, "3-": {3, 4}, "2-99": {2, 3, 4}, "9": nil, "0": nil} {
		if got, err := (task.Options{Pages: spec}).SelectPages(4); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q selects %v, %v", spec, got, err)
		}
	}
}

// FuzzRequest checks that whatever is accepted can be stored, and means the same when read back.
func FuzzRequest(f *testing.F) {
	for _, members := range []string{`"docId":12`, `"options":{"pages":"1-3,9,12-","format":"jpg"}`, `"timestamp":1e12`, `"metadata":{"a":"合"}`} {
		f.Add(with(members))
	}
	f.Fuzz(func(t *testing.T, body string) {
		_, _ = task.DecodeReplay([]byte(body))
		request, err := read(body)
		if err != nil {
			if task.CodeOf(err).Transient() {
				t.Fatalf("a refusal without a permanent code: %v", err)
			}
			return
		}
		stored, err := json.Marshal(request)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := read(string(stored)); err != nil || !bytes.Equal(again.Hash(), request.Hash()) {
			t.Fatalf("%s reads back as %+v, %v", stored, again, err)
		}
	})
}

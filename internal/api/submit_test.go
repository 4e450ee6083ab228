package api

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/docmill/docmill/client"
	"github.com/docmill/docmill/task"
)

func TestASubmissionIsNewThenADuplicateThenAConflict(t *testing.T) {
	c := shared(t)
	request := c.request("2026/合同 v2+final%.txt")
	request.Metadata = map[string]string{"tenant": "<b>7</b>"}
	c.Put(t, request.Key, "第一条")
	first := c.call("POST /v1/tasks", jsonOf(request))
	if got := first.task(http.StatusAccepted); got.Status != task.Queued || first.header.Get("Location") != "/v1/tasks/"+request.TaskID {
		t.Errorf("got %v %s", first.header, first.body)
	}
	again := c.call("POST /v1/tasks?wait=4m", jsonOf(request)).task(http.StatusOK)
	if again.Status != task.Succeeded || again.Run != 1 || again.Metadata["tenant"] != "<b>7</b>" || c.text(request.TaskID) != "第一条" {
		t.Errorf("the duplicate got %+v", again)
	}
	request.Type = task.PDF
	c.call("POST /v1/tasks", jsonOf(request)).wantProblem(http.StatusConflict, task.TaskIDConflict, request.TaskID)

	unnamed := c.call("POST /v1/tasks?wait=4m", "\ufeff"+`{"type":"TEXT","bucket":"`+c.Bucket()+`","key":"`+request.Key+`","other":1}`).task(http.StatusAccepted)
	if !task.ValidID(unnamed.TaskID) || unnamed.Status != task.Succeeded {
		t.Errorf("a request without an id got %+v", unnamed)
	}
}

func TestARequestThatCanBeJudgedAtOnceMakesNoTask(t *testing.T) {
	c := shared(t)
	private := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a refused callback was called") }))
	defer private.Close()
	id := newID()
	start := fmt.Sprintf(`{"taskId":%q,"options":{"password":%q},"key":"a","bucket":%q,"type":"text",`, id, password, c.Bucket())
	for _, bad := range []struct {
		rest   string
		status int
		code   task.Code
		detail string
	}{
		{`"type":"sound"}`, http.StatusBadRequest, task.InvalidMessage, "type"},
		{`"options":{"colour":1}}`, http.StatusBadRequest, task.InvalidMessage, "colour"},
		{`"docId":"a\u0000b"}`, http.StatusBadRequest, task.InvalidMessage, "NUL"},
		{`"cut`, http.StatusBadRequest, task.InvalidMessage, "JSON"},
		{`"version":2}`, http.StatusBadRequest, task.UnsupportedVersion, "version"},
		{`"bucket":"payroll"}`, http.StatusForbidden, task.BucketNotAllowed, "DOCMILL_SOURCE_BUCKETS"},
		{`"callbackUrl":"` + private.URL + `"}`, http.StatusForbidden, task.CallbackNotAllowed, "DOCMILL_CALLBACK_ALLOW"},
		{`"other":"` + strings.Repeat("x", 256<<10) + `"}`, http.StatusRequestEntityTooLarge, task.LimitExceeded, "DOCMILL_MAX_REQUEST_SIZE"},
	} {
		c.call("POST /v1/tasks", start+bad.rest).wantProblem(bad.status, bad.code, bad.detail)
	}
	c.call("GET /v1/tasks/"+id, "").want(http.StatusNotFound)
}

func TestAnUploadIsTheSameByItsContentAndLeavesNothingElse(t *testing.T) {
	c := shared(t)
	bare := c.form("POST /v1/tasks?wait=4m", "file", "no request").task(http.StatusAccepted)
	if bare.Type != task.Text || !strings.HasSuffix(bare.Key, "/合同 v2+%.txt") || strings.Contains(bare.Key, "..") || c.text(bare.TaskID) != "no request" {
		t.Errorf("got %+v", bare)
	}
	request := jsonOf(task.Request{TaskID: newID(), Type: task.Text})
	first := c.form("POST /v1/tasks?wait=4m", "file", "one", "task", request).task(http.StatusAccepted)
	stored := c.keys("docmill/")
	if again := c.form("POST /v1/tasks", "task", request, "file", "one").task(http.StatusOK); again.Key != first.Key {
		t.Errorf("the duplicate is at %s, and the first at %s", again.Key, first.Key)
	}
	c.form("POST /v1/tasks", "task", request, "file", "two").wantProblem(http.StatusConflict, task.TaskIDConflict, first.TaskID)
	c.form("POST /v1/tasks", "task", request).wantProblem(http.StatusBadRequest, task.InvalidMessage, "file")
	c.form("POST /v1/tasks", "file", "a", "file", "b").wantProblem(http.StatusBadRequest, task.InvalidMessage, "one file")
	c.form("POST /v1/tasks", "file", "a", "type", "ocr").wantProblem(http.StatusBadRequest, task.InvalidMessage, `"type"`)
	c.form("POST /v1/tasks", "file", "a", "task", `{"size":2}`).wantProblem(http.StatusBadRequest, task.SourceChanged, "size")
	c.form("POST /v1/tasks", "file", "a", "task", `{"key":"b"}`).wantProblem(http.StatusBadRequest, task.InvalidMessage, "one or the other")
	cut := "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a\"\r\n\r\nhalf of a docu"
	c.call("POST /v1/tasks", cut, "Content-Type", "multipart/form-data; boundary=b").wantProblem(http.StatusBadRequest, task.InvalidMessage, "not complete")
	for _, key := range c.keys("docmill/") {
		if !slices.Contains(stored, key) {
			t.Errorf("%s was left in the store", key)
		}
	}
	_ = filepath.WalkDir(filepath.Join(c.Dir(), "tmp"), func(path string, _ os.DirEntry, _ error) error {
		if strings.HasPrefix(filepath.Base(path), "upload-") {
			t.Errorf("%s was left", path)
		}
		return nil
	})
	if empty := c.form("POST /v1/tasks?wait=4m", "file", "").task(http.StatusAccepted); empty.Error == nil || empty.Error.Code != task.Empty {
		t.Errorf("an empty file got %+v", empty)
	}
}

// untouched fails the test if it is read.
type untouched struct{ *testing.T }

func (u untouched) Read([]byte) (int, error) {
	u.Error("the file was sent before it was refused")
	return 0, io.EOF
}

func TestAnUploadPastTheLimitIsRefusedBeforeItIsSent(t *testing.T) {
	c := shared(t)
	patient := http.DefaultTransport.(*http.Transport).Clone()
	patient.ExpectContinueTimeout = longestWait
	c.api.HTTP.Transport = patient
	_, err := c.api.Upload(c.ctx, task.Request{Type: task.Text, Size: 3 << 30}, "huge.pdf", untouched{t})
	c.wantCode(err, task.LimitExceeded)
}

func TestBulkSubmitAnswersEachRequestInOrder(t *testing.T) {
	c := shared(t)
	good, unnamed, foreign := c.held(), c.held(), c.held()
	unnamed.TaskID, foreign.Bucket = "", "payroll"
	conflicting := good
	conflicting.Key = "other"
	var got []string
	receipts := must(c.api.SubmitMany(c.ctx, []task.Request{foreign, good, {TaskID: "?"}, good, conflicting, unnamed}))
	for _, receipt := range receipts {
		got = append(got, string(receipt.Verdict))
		if receipt.Error != nil {
			got = append(got, string(receipt.Error.Code))
		}
	}
	if want := "refused bucket_not_allowed accepted refused invalid_message duplicate refused task_id_conflict accepted"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	standings := must(c.api.Standings(c.ctx, []string{foreign.TaskID, good.TaskID, receipts[5].TaskID}, 0))
	if _, made := standings[foreign.TaskID]; made || len(standings) != 2 || standings[good.TaskID].Run != 1 {
		t.Errorf("the ledger holds %v", standings)
	}
	_, err := c.api.SubmitMany(c.ctx, make([]task.Request, client.MaxBulk+1))
	c.wantCode(err, task.LimitExceeded)
	c.call("POST /v1/bulk/submit", `[{"options":{"password":"`+password+`"}}]`).wantProblem(http.StatusBadRequest, task.InvalidMessage, `{"tasks"`)
	c.call("POST /v1/bulk/submit", `{"tasks":[]}`).want(http.StatusOK)
	c.call("POST /v1/bulk/status", `{"taskIds":["a\u0000"]}`).wantProblem(http.StatusBadRequest, task.InvalidMessage, "taskIds")
}

func TestABucketNotificationMakesItsTasksOnce(t *testing.T) {
	c := shared(t)
	key := "in box/年报 a+b.txt"
	c.Put(t, key, "annual")
	record := func(event, bucket, key string) string {
		return fmt.Sprintf(`{"eventName":%q,"s3":{"bucket":{"name":%q},"object":{"key":%q,"sequencer":%q}}}`, event, bucket, url.QueryEscape(key), newID())
	}
	notify := func(body string) []client.Receipt {
		return decoded[client.Receipts](c.call("POST /v1/notifications", body).want(http.StatusOK)).Receipts
	}
	const put = "s3:ObjectCreated:Put"
	message := `{"Records":[` + strings.Join([]string{
		record(put, c.Bucket(), key), record(put, c.Bucket(), c.processed("own").Outputs[0].Key),
		record(put, c.Bucket(), "folder/"), record("s3:ObjectRemoved:Delete", c.Bucket(), key),
	}, ",") + "]}"
	first, second := notify(message), notify(message)
	if len(first) != 1 || first[0].Verdict != client.Accepted || len(second) != 1 || second[0].Verdict != client.Duplicate {
		t.Fatalf("got %v, then %v", first, second)
	}
	if got := c.ended(first[0].TaskID, task.Succeeded); got.Key != key {
		t.Errorf("the key is %q", got.Key)
	}
	if probe := notify(`{"Event":"s3:TestEvent"}`); len(probe) > 0 {
		t.Errorf("a test event made %v", probe)
	}
	c.call("POST /v1/notifications", `{"Records":[`+record(put, "payroll", "a")+"]}").wantProblem(http.StatusForbidden, task.BucketNotAllowed, "payroll")
	c.call("POST /v1/notifications", jsonOf(c.request(key))).wantProblem(http.StatusBadRequest, task.InvalidMessage, "/v1/tasks")
}

package knative

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/docmill/docmill/kservice"
	"github.com/docmill/docmill/task"
)

const eventsTopic = "doc-events"

func TestB1_B2_B11_IngressStoresOnlyEventsInTheExternalTopic(t *testing.T) {
	r := newRig(t)
	r.start()
	structured := []string{"Content-Type", "application/cloudevents+json"}
	for _, c := range []struct {
		name, path, body string
		headers          []string
		want             int
	}{
		{"binary", "/", "v", eventHeader("t"), 202},
		{"structured", "/default/docmill", `{"specversion":"1.0","id":"1","source":"/s","type":"t"}`, structured, 202},
		{"no event", "/", "{}", nil, 400},
		{"no type", "/", "v", eventHeader("t")[:6], 400},
		{"cut off", "/", `{"specversion":"1.0"`, structured, 400},
		{"another Broker", "/default/other", "v", eventHeader("t"), 404},
		{"too large", "/", strings.Repeat("x", maxEventBytes), eventHeader("t"), 503},
	} {
		if got := r.ask(http.MethodPost, c.path, c.body, c.headers...); got != c.want {
			t.Errorf("%s: %d, want %d", c.name, got, c.want)
		}
	}
	if stored := r.lag("nobody", eventsTopic); stored != 2 {
		t.Errorf("%d events were stored, want 2", stored)
	}
}

func TestB3_B4_OrderByKeySurvivesSourceBrokerAndTrigger(t *testing.T) {
	r := newRig(t)
	r.start(sourceTo("{ref: {kind: Broker, name: docmill}}", ""), trigger("all", "ordered", ""))
	values := strings.Split("abcdefgh", "")
	r.send(values...)
	partition := ""
	for _, value := range values {
		c := r.expect(value, "ce-partitionkey", "key")
		if value == "a" {
			partition = c.Get("ce-knativekafkapartition")
		} else if got := c.Get("ce-knativekafkapartition"); got != partition {
			t.Errorf("one key went to partitions %s and %s", partition, got)
		}
		c.accept()
	}
}

func TestB5_EachTriggerSeesWhatItsFilterMatchesInNoOrder(t *testing.T) {
	r := newRig(t)
	r.start(trigger("all", "", ""), trigger("cats", "", "filter: {attributes: {type: cat}}"))
	r.publish("dog", "1", "ce-partitionkey", "k")
	r.publish("cat", "2", "ce-partitionkey", "k")
	open := []call{r.next(), r.next(), r.next()} // None is answered before all have come.
	var got []string
	for _, c := range open {
		got = append(got, c.path+" "+c.body)
		c.accept()
	}
	if slices.Sort(got); !slices.Equal(got, []string{"/all 1", "/all 2", "/cats 2"}) {
		t.Errorf("got %v", got)
	}
	r.awaitEnd("knative-trigger-cats", eventsTopic)
}

func TestB5_FilterDialects(t *testing.T) {
	event := message{attributes: map[string]string{"type": "docmill.task.failed.v1", "tenant": "7"}}
	for fields, want := range map[string]bool{
		"filter: {attributes: {tenant: '7', type: ''}}":                         true,
		"filter: {attributes: {tenant: 7}}":                                     true,
		"filter: {attributes: {absent: x}}":                                     false,
		"filter: {attributes: {tenant: '8'}}, filters: [{suffix: {type: .v1}}]": true,
		"filters: [{prefix: {type: docmill.}}, {exact: {tenant: '8'}}]":         false,
		"filters: [{any: [{exact: {tenant: '8'}}, {exact: {tenant: '7'}}]}]":    true,
		"filters: [{all: [{exact: {tenant: '8'}}, {exact: {tenant: '7'}}]}]":    false,
		"filters: [{not: {exact: {tenant: '7'}}}]":                              false,
	} {
		m := newManifests()
		if err := m.addDocuments([]byte(trigger("t", "", fields))); err != nil {
			t.Errorf("%s: %v", fields, err)
		} else if got := m.triggers["t"].Spec.filter().matches(event); got != want {
			t.Errorf("%s: matches is %t", fields, got)
		}
	}
}

func TestB6_TriggersDeliveryReplacesTheBrokersWhole(t *testing.T) {
	r := newRig(t)
	r.start(trigger("inherits", "", "filter: {attributes: {type: a}}"), trigger("own", "", "filter: {attributes: {type: b}}, delivery: {backoffDelay: PT0S}"))
	r.publish("a", "retried")
	r.expect("retried").answer(http.StatusInternalServerError)
	r.expect("retried").accept()
	r.publish("b", "tried once")
	r.expect("tried once").answer(http.StatusInternalServerError)
	r.awaitEnd("knative-trigger-own", eventsTopic)
}

func TestB7_B8_ReplyIsAnEventOrAFailure(t *testing.T) {
	r := newRig(t)
	r.start(trigger("all", "", "delivery: {retry: 5, "+deadLetters+"}"))
	r.publish("question", "q")
	r.expect("q").reply <- answer{status: http.StatusOK, header: header(eventHeader("reply")...), body: []byte("a")}
	r.expect("a", "ce-type", "reply").reply <- answer{status: http.StatusOK, body: []byte("thanks")}
	r.expect("a", "ce-knativeerrordest", r.receiver+"/all", "ce-knativeerrorcode", "").accept()
	r.awaitEnd("knative-trigger-all", eventsTopic)
}

func TestB9_B10_TriggerSkipsPlainRecordsAndEarlierEvents(t *testing.T) {
	r := newRig(t)
	stop := r.start()
	r.publish("t", "earlier")
	stop()
	r.start(trigger("all", "", ""))
	r.produce(record(eventsTopic, "plain", 0))
	r.publish("t", "later")
	r.expect("later").accept()
	r.awaitEnd("knative-trigger-all", eventsTopic)
}

func TestExampleTriggerFromAFolderGetsOnlyOutcomes(t *testing.T) {
	r := newRig(t)
	r.ManifestsDir = t.TempDir()
	example := strings.Replace(string(must(kservice.FS.ReadFile("examples/outcomes.yaml"))), "http://localhost:9000", r.receiver, 1)
	if !strings.Contains(example, r.receiver) {
		t.Fatal("the example names another subscriber")
	}
	// As an editor on Windows saves it.
	if err := os.WriteFile(filepath.Join(r.ManifestsDir, "Outcomes.YML"), []byte("\ufeff"+strings.ReplaceAll(example, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	r.run(kservice.FS)
	r.publish("docmill.task.requested.v1", "with a password")
	for _, status := range []task.Status{task.Succeeded, task.Failed, task.Cancelled} {
		r.publish(task.OutcomeEvent(status), string(status))
		r.expect(string(status)).accept()
	}
	r.awaitEnd("knative-trigger-docmill-outcomes", eventsTopic)
}

func TestWrongManifestsAreRefusedByName(t *testing.T) {
	r := newRig(t)
	for manifest, want := range map[string]string{
		trigger("t", "", "filtre: {}"):                        `Trigger t: error unmarshaling JSON: while decoding JSON: json: unknown field "filtre"`,
		trigger("t", "", "filters: [{not: {cesql: 'TRUE'}}]"): "Trigger t: cesql filters need a cluster",
		trigger("t", "", "delivery: {backoffDelay: 5s}"):      `"5s" is not an ISO 8601 duration`,
		trigger("t", "sorted", ""):                            "use ordered or unordered",
		sourceTo("{ref: {kind: Service, name: absent}}", ""):  "KafkaSource test: Service absent is not known here",
		sourceTo("{uri: /path}", ""):                          "starts with http://",
		strings.Replace(source(""), testTopic, "", 1):         "KafkaSource test: topics is empty",
		"{kind: Trigger, spec: {}}":                           "test.yaml: a Trigger has no metadata.name",
		"kind: [":                                             "test.yaml: yaml: line 1",
		"{kind: Broker, metadata: {name: second}, spec: {}}":  "2 Brokers",
	} {
		if err := run(t.Context(), r.Options, r.manifests(manifest)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", manifest, err, want)
		}
	}
}

func FuzzManifests(f *testing.F) {
	f.Add(trigger("t", "ordered", "filters: [{any: [{not: {exact: {a: b}}}]}], delivery: {backoffDelay: P1DT0.5S}"))
	f.Add("{kind: List, items: [" + source("") + "]}\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		m := newManifests()
		if m.addDocuments([]byte(text)) != nil {
			return
		}
		for _, manifest := range m.triggers {
			manifest.Spec.filter().matches(message{})
			if delivery := manifest.Spec.Delivery; delivery != nil {
				if p, err := delivery.policy(); err == nil && (p.wait(1) <= 0 || p.timeout <= 0) {
					t.Errorf("%+v has no pause or no time for an attempt", p)
				}
			}
		}
	})
}

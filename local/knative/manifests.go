package knative

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	yamlstream "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"
)

// object is one manifest, with the parts of it that matter on one machine.
type object[Spec any] struct {
	APIVersion, Kind string
	Metadata         struct {
		Name, Namespace string
		Annotations     map[string]string
	}
	Spec   Spec
	Status struct {
		URL     string
		Address struct{ URL string }
	}
}

func (o object[Spec]) namespace() string { return cmp.Or(o.Metadata.Namespace, "default") }

type serviceSpec struct {
	Template struct {
		Spec struct {
			ContainerConcurrency, TimeoutSeconds int
			Containers                           []container
		}
	}
}

type container struct {
	Args []string
	Env  []struct {
		Name, Value string
		ValueFrom   json.RawMessage
	}
	VolumeMounts                  []struct{ MountPath string }
	ReadinessProbe, LivenessProbe probe
}

type probe struct {
	HTTPGet                                                              struct{ Path string }
	InitialDelaySeconds, PeriodSeconds, TimeoutSeconds, FailureThreshold int
}

type sourceSpec struct {
	Topics                                 []string
	ConsumerGroup, InitialOffset, Ordering string
	Sink                                   destination
	Delivery                               *deliverySpec
	CEOverrides                            struct{ Extensions map[string]string }
	// These describe a cluster; the settings take their place.
	BootstrapServers, Net, Consumers json.RawMessage
}

type brokerSpec struct {
	Config   json.RawMessage
	Delivery *deliverySpec
}

type triggerSpec struct {
	Broker     string
	Filter     struct{ Attributes map[string]string }
	Filters    []filter
	Subscriber destination
	Delivery   *deliverySpec
}

type destination struct {
	Ref *struct{ APIVersion, Kind, Name, Namespace string }
	URI string
}

type deliverySpec struct {
	Retry                                int
	BackoffPolicy, BackoffDelay, Timeout string
	DeadLetterSink                       *destination
	// RetryAfterMax has no effect (K12).
	RetryAfterMax string
}

// manifests holds objects by name. One that is read later replaces its namesake, as applying it would.
type manifests struct {
	services map[string]object[serviceSpec]
	sources  map[string]object[sourceSpec]
	brokers  map[string]object[brokerSpec]
	triggers map[string]object[triggerSpec]
}

func newManifests() manifests {
	return manifests{
		map[string]object[serviceSpec]{}, map[string]object[sourceSpec]{},
		map[string]object[brokerSpec]{}, map[string]object[triggerSpec]{},
	}
}

// read adds the files at the top of a folder.
func (m manifests) read(folder fs.FS) error {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || name[0] == '.' || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
			continue
		}
		text, err := fs.ReadFile(folder, name)
		if err == nil {
			err = m.addDocuments(text)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (m manifests) addDocuments(text []byte) error {
	for documents := yamlstream.NewDecoder(bytes.NewReader(text)); ; {
		var fields map[string]any
		if err := documents.Decode(&fields); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		document, err := yamlstream.Marshal(fields)
		if err == nil {
			err = m.add(document)
		}
		if err != nil {
			return err
		}
	}
}

// add passes over the kinds that only a cluster needs. Routing is read strictly: a misspelt filter would match everything.
func (m manifests) add(document []byte) error {
	var raw struct {
		object[json.RawMessage]
		Items []json.RawMessage
	}
	if err := yaml.Unmarshal(document, &raw); err != nil {
		return err
	}
	switch raw.Kind {
	case "List":
		for _, item := range raw.Items {
			if err := m.add(item); err != nil {
				return err
			}
		}
	case "Service":
		if strings.HasPrefix(raw.APIVersion, "serving.knative.dev/") {
			return put(m.services, raw.object, yaml.Unmarshal)
		}
	case "KafkaSource":
		return put(m.sources, raw.object, yaml.UnmarshalStrict)
	case "Broker":
		return put(m.brokers, raw.object, yaml.UnmarshalStrict)
	case "Trigger":
		return put(m.triggers, raw.object, yaml.UnmarshalStrict)
	}
	return nil
}

func put[Spec any](objects map[string]object[Spec], raw object[json.RawMessage], decode func([]byte, any, ...yaml.JSONOpt) error) error {
	if raw.Metadata.Name == "" {
		return fmt.Errorf("a %s has no metadata.name", raw.Kind)
	}
	typed := object[Spec]{Kind: raw.Kind, Metadata: raw.Metadata, Status: raw.Status}
	if err := decode(raw.Spec, &typed.Spec); err != nil {
		return fmt.Errorf("%s %s: %w", raw.Kind, raw.Metadata.Name, err)
	}
	objects[raw.Metadata.Name] = typed
	return nil
}

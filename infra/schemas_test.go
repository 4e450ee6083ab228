package infra

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

const skaffoldConfig = "skaffold/v4beta14 Config"

// schemasDir holds the upstream CRDs and skaffold's schema, where the environment has them.
var schemasDir = os.Getenv("DOCMILL_TEST_SCHEMAS")

// upstreamSchemas compiles the schema of each kind when it is first asked for.
var upstreamSchemas = sync.OnceValue(func() map[string]func() *jsonschema.Schema {
	skaffold := must(os.ReadFile(filepath.Join(schemasDir, "skaffold-v4beta14.schema.json")))
	schemas := map[string]func() *jsonschema.Schema{skaffoldConfig: sync.OnceValue(func() *jsonschema.Schema { return compile(tree(skaffold)) })}
	for _, file := range must(filepath.Glob(filepath.Join(schemasDir, "*.yaml"))) {
		var crd struct {
			Spec struct {
				Group    string
				Names    struct{ Kind string }
				Versions []struct {
					Name   string
					Served bool
					Schema struct{ OpenAPIV3Schema json.RawMessage }
				}
			}
		}
		if err := yaml.Unmarshal(must(os.ReadFile(file)), &crd); err != nil {
			panic(err)
		}
		for _, version := range crd.Spec.Versions {
			if version.Served {
				schemas[crd.Spec.Group+"/"+version.Name+" "+crd.Spec.Names.Kind] = sync.OnceValue(func() *jsonschema.Schema {
					return compile(closed(tree(version.Schema.OpenAPIV3Schema)))
				})
			}
		}
	}
	return schemas
})

func tree(text []byte) map[string]any {
	return must(jsonschema.UnmarshalJSON(bytes.NewReader(text))).(map[string]any)
}

func compile(schema map[string]any) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	if err := compiler.AddResource("schema.json", schema); err != nil {
		panic(err)
	}
	return compiler.MustCompile("schema.json")
}

// closed makes a CRD's schema refuse unknown fields, even where the API server would keep them unread.
func closed(schema map[string]any) map[string]any {
	if properties, ok := schema["properties"].(map[string]any); ok {
		schema["additionalProperties"] = false
		for _, property := range properties {
			closed(property.(map[string]any))
		}
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, ok := schema[keyword].(map[string]any); ok {
			closed(inner)
		}
	}
	return schema
}

func checkUpstreamSchema(o object) error {
	schema := upstreamSchemas()[o.kind]
	if schema == nil {
		return fmt.Errorf("%s has no schema for it", schemasDir)
	}
	fields := tree(o.json)
	if o.kind != skaffoldConfig {
		// These are the API server's, and not every CRD lists them.
		fields["metadata"] = map[string]any{}
		for _, name := range []string{"apiVersion", "kind", "metadata"} {
			if schema().Properties[name] == nil {
				delete(fields, name)
			}
		}
	}
	return schema().Validate(fields)
}

// checkedFields lists the fields of other projects' kinds that have passed those projects' schemas. It stands in
// for the schemas where they are absent.
var checkedFields = sync.OnceValue(func() []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(checkedFieldsFile)))), "\n")
})

const checkedFieldsFile = "testdata/fields.txt"

// fields names each of an object's values and its type, as in "kafka.strimzi.io/v1 KafkaTopic .spec.partitions number".
func (o object) fields() []string {
	found := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			if len(value) == 0 || strings.HasSuffix(path, ".matchLabels") || strings.HasSuffix(path, ".labels") || strings.HasSuffix(path, ".annotations") {
				found[path+" map"] = true
				return
			}
			for name, inner := range value {
				walk(path+"."+name, inner)
			}
		case []any:
			for _, inner := range value {
				walk(path+"[]", inner)
			}
		case json.Number:
			found[path+" number"] = true
		default:
			found[fmt.Sprintf("%s %T", path, value)] = true
		}
	}
	top := tree(o.json)
	maps.DeleteFunc(top, func(name string, _ any) bool { return name == "apiVersion" || name == "kind" || name == "metadata" })
	walk(o.kind+" ", top)
	return slices.Sorted(maps.Keys(found))
}

func checkFields(o object) error {
	for _, field := range o.fields() {
		if !slices.Contains(checkedFields(), field) {
			return fmt.Errorf("%q is not in %s: if it is right, run go test ./infra -run Fields -update with DOCMILL_TEST_SCHEMAS set", field, checkedFieldsFile)
		}
	}
	return nil
}

package kube

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
)

func TestUsersTextStaysText(t *testing.T) {
	texts := []string{"on", "010", "", "a: b\n---\nkind: Pod", `"'\`, "{{.Name}}", "# é\u2028\t\x01", "$(HOME) $$ $"}
	job := Job{Name: "j", Image: "i", Workers: 2, CPU: "1", Memory: "1Gi", Deadline: time.Minute, Args: texts}
	job.Files.Add("a b/é: x.yaml", []byte(strings.Join(texts, "\r\n")), false)
	job.Files.Add("a b/utf16", []byte("\xff\xfea\x00"), true)

	var object struct {
		Kind       string
		Data       map[string]string
		BinaryData map[string]string `yaml:"binaryData"`
		Spec       struct {
			Template struct {
				Spec struct{ Containers []struct{ Args []string } }
			}
		}
	}
	documents := yaml.NewDecoder(strings.NewReader(job.Manifests()))
	if err := documents.Decode(&object); err != nil || object.Kind != "ConfigMap" {
		t.Fatalf("the first is a %s: %v", object.Kind, err)
	}
	text, binary := job.Files.All[0], job.Files.All[1]
	if object.Data[text.Key] != string(text.Data) || object.BinaryData[binary.Key] != base64.StdEncoding.EncodeToString(binary.Data) {
		t.Errorf("the files became %q and %q", object.Data, object.BinaryData)
	}
	if err := documents.Decode(&object); err != nil || object.Kind != "Job" {
		t.Fatalf("the second is a %s: %v", object.Kind, err)
	}
	texts[len(texts)-1] = "$$(HOME) $$$$ $$"
	if diff := cmp.Diff(texts, object.Spec.Template.Spec.Containers[0].Args); diff != "" {
		t.Error(diff)
	}
}

func TestFilesFitAConfigMap(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, size := range map[string]int{"half": maxFileBytes / 2, "other half": maxFileBytes / 2, "straw": 1} {
		if err := os.WriteFile(name, bytes.Repeat([]byte("x"), size), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	abs, _ := filepath.Abs("half")
	files, err := ReadFiles([]string{"half", abs, "other half"})
	if err != nil || len(files.All) != 2 || files.PathOf(abs) != "half" {
		t.Errorf("got %d files, and %v", len(files.All), err)
	}
	_, err = ReadFiles([]string{"half", "other half", "straw"})
	if err == nil || !strings.HasPrefix(err.Error(), "straw does not fit") {
		t.Errorf("one byte too many gives %v", err)
	}
}

package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/conformance/features"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/interpret"
)

var own = Generated(map[string]func(string) asn1.Message{"features": features.New})

func TestGeneratedOwn(t *testing.T) { Run(t, own, Own(t)) }

// ownTypes between them reach all of the project's own specification.
var ownTypes = []string{
	"PDU", "Message", "Tree", "Nothings", "Blob", "Numbers", "Strings", "Rarities", "Keyed", "Defaults", "Rules", "Mixed", "Spliced",
}

func TestCompareOwn(t *testing.T) {
	spec := Own(t)[0]
	spec.Cases = nil
	for _, name := range ownTypes {
		spec.Cases = append(spec.Cases, &Case{Type: name})
	}
	Compare(t, own, []*Spec{spec}, 100*len(ownTypes))
}

// FuzzDecode gives every decoder of both engines the same input.
func FuzzDecode(f *testing.F) {
	spec := Own(f)[0]
	for i, name := range ownTypes {
		random := interpret.NewRandom(spec.lookup(f, name), 1)
		for k := range 3 * len(Rules) {
			v, _ := random.Next()
			encoded, _ := interpret.Append(v.Type, Rules[k%len(Rules)], nil, v)
			f.Add(uint8(i), uint8(k), encoded)
		}
	}
	f.Fuzz(func(t *testing.T, typeIndex, ruleIndex uint8, input []byte) {
		name, rule := ownTypes[int(typeIndex)%len(ownTypes)], Rules[int(ruleIndex)%len(Rules)]
		m, reference := own(t, spec, name), Interpreted(t, spec, name)
		if err := errors.Join(Survives(m, rule, input), Survives(reference, rule, input), SameVerdict(m, reference, rule, input)); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzJSON checks that both engines encode a text alike, or both refuse it.
func FuzzJSON(f *testing.F) {
	spec := Own(f)[0]
	for _, c := range spec.Cases {
		f.Add(uint8(slices.Index(ownTypes, c.Type)), uint8(c.Rule-1), []byte(c.Value))
	}
	f.Fuzz(func(t *testing.T, typeIndex, ruleIndex uint8, text []byte) {
		name, rule := ownTypes[int(typeIndex)%len(ownTypes)], Rules[int(ruleIndex)%len(Rules)]
		var encoded [2][]byte
		var errs [2]error
		for i, m := range []Message{own(t, spec, name), Interpreted(t, spec, name)} {
			if errs[i] = m.UnmarshalJSON(text); errs[i] == nil {
				encoded[i], errs[i] = m.Append(rule, nil)
			}
		}
		if errs[0] == nil && errs[1] == nil && !bytes.Equal(encoded[0], encoded[1]) {
			t.Fatalf("%s in %v: generated code writes %x, and the interpreter %x", text, rule, encoded[0], encoded[1])
		}
	})
}

// driver is the test that is built with the generated packages.
const driver = `package overlay

import (
	"slices"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/conformance"
%s)

var engine = conformance.Generated(map[string]func(string) asn1.Message{
%s})

func Test(t *testing.T) {
	specs := slices.Concat(conformance.Published(t), conformance.Edges(t))
	t.Run("cases", func(t *testing.T) { conformance.Run(t, engine, specs) })
	t.Run("published", func(t *testing.T) { conformance.Compare(t, engine, specs[:%d], 60) })
	t.Run("edges", func(t *testing.T) { conformance.Compare(t, engine, specs[%[3]d:], 5) })
}
`

// TestGeneratedCorpus generates every specification and edge case in every rule, and runs driver on them.
func TestGeneratedCorpus(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds millions of lines")
	}
	const path = "github.com/busyhour/busyhour/internal/conformance/overlay"
	o := overlay{t: t, dir: t.TempDir(), Replace: map[string]string{}}
	published := Published(t)
	var imports, registry string
	for _, spec := range append(published, Edges(t)...) {
		if spec.Cases[0].Expect == "reject-module" {
			continue
		}
		s, err := spec.Load()
		if err != nil {
			t.Fatal(err)
		}
		files, err := gogen.Generate(s, gogen.Options{Package: spec.Name, Rules: Rules, Types: spec.Types()})
		if err != nil {
			t.Fatalf("%s: %v", spec.Name, err)
		}
		for _, f := range files {
			// Nothing here calls the getters of the largest packages, but for one.
			if f.Name != "getters.gen.go" || len(f.Text) < 200<<10 || spec.Name == "lte_rrc" {
				o.add(filepath.Join(spec.Name, f.Name), f.Text)
			}
			checkFormat(t, spec.Name+"/"+f.Name, f.Text)
		}
		imports += fmt.Sprintf("\t%q\n", path+"/"+spec.Name)
		registry += fmt.Sprintf("\t%q: %[1]s.New,\n", spec.Name)
	}
	usage, err := os.ReadFile(filepath.Join("testdata", "usage_test.go"))
	if err != nil {
		t.Fatal(err)
	}
	o.add("usage_test.go", usage)
	o.add("driver_test.go", fmt.Appendf(nil, driver, imports, registry, len(published)))

	// The optimizer would take minutes here. It sees the project's own specification, and the benchmarks'.
	binary := filepath.Join(o.dir, "driver.exe")
	run(t, "go", "test", "-c", "-o", binary, "-vet=off", "-overlay", o.save(), "-gcflags", path+"/...=-N -l -dwarf=false", "-ldflags=-s -w", path)
	run(t, binary)
}

// checkFormat passes over the largest files, which hold nothing that the others lack.
func checkFormat(t *testing.T, name string, text []byte) {
	if len(text) > 1<<20 {
		return
	}
	formatted, err := format.Source(text)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	want := bytes.Split(formatted, []byte("\n"))
	for i, line := range bytes.Split(text, []byte("\n")) {
		if i >= len(want) || !bytes.Equal(line, want[i]) {
			t.Errorf("%s:%d: gofmt would change %s", name, i+1, line)
			return
		}
	}
}

func run(t *testing.T, program string, args ...string) {
	t.Helper()
	if out, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%.20000s", program, err, out)
	}
}

// An overlay is files that the go command sees in this module, though they are elsewhere.
type overlay struct {
	t       *testing.T
	dir     string
	Replace map[string]string
}

func (o *overlay) write(name string, text []byte) string {
	path := filepath.Join(o.dir, name)
	if err := os.WriteFile(path, text, 0o666); err != nil {
		o.t.Fatal(err)
	}
	return path
}

func (o *overlay) add(name string, text []byte) {
	virtual := filepath.Join(corpus.Repository(), "internal", "conformance", "overlay", name)
	o.Replace[virtual] = o.write(fmt.Sprint(len(o.Replace), ".go"), text)
}

func (o *overlay) save() string {
	text, err := json.Marshal(o)
	if err != nil {
		o.t.Fatal(err)
	}
	return o.write("overlay.json", text)
}

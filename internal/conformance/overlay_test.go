package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/corpus"
)

// driver is the source of the test that is built with the generated packages. Its three verbs take
// their imports, their entries in the map, and the body of the test.
const driver = `package overlay

import (
	"testing"

	"github.com/busyhour/busyhour/asn1"
	. "github.com/busyhour/busyhour/internal/conformance"
%s)

var engine = Generated(map[string]func(string) asn1.Message{
%s})

func Test(t *testing.T) {%s}
`

const overlayPath = "github.com/busyhour/busyhour/internal/conformance/overlay"

// unoptimized has compiler flags that save the minutes which the optimizer would take. Optimized
// code is tested with the project's own specifications, and in the benchmarks.
const unoptimized = "-N -l -dwarf=false"

// TestGeneratedCorpus generates code for every specification and edge case. It uses every rule,
// except for the parts that [SplitLarge] leaves out.
func TestGeneratedCorpus(t *testing.T) {
	o := newOverlay(t)
	o.generate(append(SplitLarge(t, Published(t)), Edges(t)...), `
		published, edges := SplitLarge(t, Published(t)), Edges(t)
		t.Run("memory", func(t *testing.T) { CheckMemoryLimit(t, engine, published, 300) })
		t.Run("cases", func(t *testing.T) { Run(t, engine, append(published, edges...)) })
		t.Run("published", func(t *testing.T) { Compare(t, engine, published, 60) })
		t.Run("edges", func(t *testing.T) { Compare(t, engine, edges, 5) })`)
	o.addTestdata("usage_test.go")
	o.addTestdata("scanners_test.go")
	o.test(unoptimized)
}

// newOverlay returns an empty overlay for a parallel test, or skips the test under -short.
func newOverlay(t *testing.T) *overlay {
	if testing.Short() {
		t.Skip("it builds what it generates")
	}
	t.Parallel()
	return &overlay{t: t, dir: t.TempDir(), Replace: map[string]string{}}
}

// generate adds a package for each specification, and a test with the given body.
func (o *overlay) generate(specs []*Spec, body string) {
	var imports, registry string
	for _, spec := range specs {
		if spec.Cases[0].Expect == expectRejectModule {
			continue
		}
		s, err := spec.Load()
		if err != nil {
			o.t.Fatal(err)
		}
		files, err := gogen.Generate(s, gogen.Options{Package: spec.Name, Rules: spec.Rules(), Types: spec.Types()})
		if err != nil {
			o.t.Fatalf("%s: %v", spec.Name, err)
		}
		for _, f := range files {
			// Large files of getters are slow to build, and the tests call only those of lte_rrc.
			if f.Name != "getters.gen.go" || len(f.Text) < 200<<10 || spec.Name == "lte_rrc" {
				o.add(filepath.Join(spec.Name, f.Name), f.Text)
			}
			checkFormat(o.t, spec.Name+"/"+f.Name, f.Text)
		}
		imports += fmt.Sprintf("\t%q\n", overlayPath+"/"+spec.Name)
		registry += fmt.Sprintf("\t%q: %[1]s.New,\n", spec.Name)
	}
	o.add("driver_test.go", fmt.Appendf(nil, driver, imports, registry, body))
}

// test builds and runs the driver, with every pointer conversion checked (docs/unsafe.md).
func (o *overlay) test(compilerFlags string) {
	binary := filepath.Join(o.dir, "driver.exe")
	run(o.t, "go", "test", "-c", "-o", binary, "-vet=off", "-overlay", o.save(), "-ldflags=-s -w",
		"-gcflags", "github.com/busyhour/busyhour/...=-d=checkptr",
		"-gcflags", overlayPath+"/...=-d=checkptr "+compilerFlags,
		overlayPath)
	run(o.t, binary)
}

// checkFormat checks that gofmt would not change a generated file. It skips the largest files,
// which have no construct that the others lack.
func checkFormat(t *testing.T, name string, text []byte) {
	if len(text) > 300<<10 {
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

// An overlay is a set of files that the go command treats as a part of this module, although they
// are in a temporary folder. Its JSON is the argument of the flag -overlay.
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

// add adds a file to the overlay, under the given path in the driver's package.
func (o *overlay) add(name string, text []byte) {
	virtual := filepath.Join(corpus.Repository(), "internal", "conformance", "overlay", name)
	o.Replace[virtual] = o.write(fmt.Sprint(len(o.Replace), ".go"), text)
}

func (o *overlay) addTestdata(name string) {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		o.t.Fatal(err)
	}
	o.add(name, text)
}

// save writes the overlay's JSON, and returns the path of that file.
func (o *overlay) save() string {
	text, err := json.Marshal(o)
	if err != nil {
		o.t.Fatal(err)
	}
	return o.write("overlay.json", text)
}

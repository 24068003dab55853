package release_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/corpus"
)

const module = "github.com/busyhour/busyhour/"

// imports returns what each package imports on any system, without its tests.
// Our own packages are named by their folders.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	files := os.DirFS(corpus.Repository())
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && isOutsideModule(name) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		owner := path.Dir(name)
		if strings.HasSuffix(name, ".gen.go") {
			owner = "generated code"
		}
		file := must(parser.ParseFile(token.NewFileSet(), name, must(fs.ReadFile(files, name)), parser.ImportsOnly))
		for _, spec := range file.Imports {
			all[owner] = append(all[owner], strings.TrimPrefix(must(strconv.Unquote(spec.Path.Value)), module))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// isOutsideModule reports whether the go command would leave a folder out of ./...
func isOutsideModule(folder string) bool {
	base := path.Base(folder)
	isHidden := folder != "." && strings.HasPrefix(base, ".")
	return isHidden || base == "testdata" || folder == "bench" || folder == "interop"
}

// within reports whether pkg is one of the folders, or below one.
func within(pkg string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

// reach returns what a package imports, directly or through other packages of ours.
func reach(all map[string][]string, from string) []string {
	reached := []string{from}
	for i := 0; i < len(reached); i++ {
		for _, pkg := range all[reached[i]] {
			if !slices.Contains(reached, pkg) {
				reached = append(reached, pkg)
			}
		}
	}
	return reached[1:]
}

func TestImportsRunOneWay(t *testing.T) {
	all := imports(t)
	lab := []string{"internal/cli", "internal/lab", "internal/workload", "internal/load", "internal/measure"}
	for from, barred := range map[string][]string{
		"internal/lab":       {"internal/cli", "internal/workload"},
		"internal/workload":  {"internal/cli", "internal/lab"},
		"internal/load":      {"internal/cli", "internal/lab", "internal/workload"},
		"internal/measure":   {"internal/cli", "internal/lab", "internal/workload", "internal/load"},
		"internal/input":     lab,
		"internal/transcode": lab,
		"internal/trace":     {"internal/cli", "internal/lab", "internal/workload", "internal/load"},
		"asn1":               lab,
		"sctp":               {"internal", "asn1", "megaco"},
		"megaco":             append(lab, "internal/compiler", "internal/interpret"),
		"internal/interpret": append(lab, "internal/compiler/gogen", "internal/compiler/syntax", "internal/payload"),

		// Stale output must not break its own generator.
		"internal/cmd/asn1gen": append(lab, "internal/h248", "internal/conformance"),

		"internal/compiler/extract": {"internal/compiler/syntax", "internal/compiler/schema"},
		"internal/compiler/syntax":  {"internal/compiler/schema"},
		"internal/compiler/schema":  {"internal/compiler/syntax"},
		"internal/compiler/gogen":   {"internal/compiler/syntax", "internal/interpret"},
	} {
		if !slices.ContainsFunc(reach(all, "cmd/busyhour"), func(pkg string) bool { return within(pkg, from) }) && all[from] == nil {
			t.Errorf("there is no %s", from)
		}
		for pkg := range all {
			for _, linked := range reach(all, pkg) {
				if within(pkg, from) && within(linked, barred...) {
					t.Errorf("%s links %s", pkg, linked)
				}
			}
		}
	}
}

func TestOnlyCommandsParseFlags(t *testing.T) {
	for pkg, imported := range imports(t) {
		for _, parser := range []string{"flag", "github.com/spf13/cobra", "github.com/spf13/pflag"} {
			if slices.Contains(imported, parser) && !within(pkg, "internal/cli", "internal/cmd", "internal/release", "examples") {
				t.Errorf("%s imports %s", pkg, parser)
			}
		}
	}
}

func TestGeneratedCodeLinksLittle(t *testing.T) {
	all := imports(t)
	isStandard := func(pkg string) bool { return all[pkg] == nil && !strings.Contains(pkg, ".") }
	ours := slices.DeleteFunc(reach(all, "generated code"), isStandard)
	slices.Sort(ours)
	if !slices.Equal(ours, []string{"asn1", "asn1/wire"}) {
		t.Errorf("beside the standard library it links %q", ours)
	}
	if rest := slices.DeleteFunc(reach(all, "asn1"), isStandard); len(rest) > 0 {
		t.Errorf("asn1 links %q", rest)
	}
}

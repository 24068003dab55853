package gogen

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/check"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// paddedModule has the structs whose padding is easy to get wrong.
const paddedModule = `Padded DEFINITIONS AUTOMATIC TAGS ::= BEGIN
EndsEmpty ::= SEQUENCE { data OCTET STRING, last NULL }
AllEmpty ::= SEQUENCE { a NULL, b SEQUENCE {} }
WideAfterNarrow ::= SEQUENCE { flag BOOLEAN, wide INTEGER (0..4294967296), name IA5String, real REAL OPTIONAL }
OddArray ::= SEQUENCE { three OCTET STRING (SIZE (3)), short INTEGER (0..300), inner EndsEmpty, maybe NULL OPTIONAL }
END`

func TestLayoutsAreThoseOfTheCompiler(t *testing.T) {
	paths, err := filepath.Glob("../../conformance/testdata/*/*.asn")
	if err != nil || len(paths) == 0 {
		t.Fatal("no specifications: ", err)
	}
	var errs syntax.Errors
	modules := syntax.Parse(&syntax.File{Name: "padded", Text: paddedModule}, &errs)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, syntax.Parse(&syntax.File{Name: path, Text: string(text)}, &errs)...)
	}
	s := check.Modules(modules, &errs)
	if len(s.LeftOut) != 1 { // Published.asn has one on purpose
		t.Fatal(errs.Err())
	}
	options := Options{Package: "p", Rules: []asn1.Rule{asn1.APER}}
	g, err := newGenerator(s, options)
	if err != nil {
		t.Fatal(err)
	}
	scope := typeCheck(t, g.files(s, options)).Scope()

	layouts := map[string]layout{rawType: rawLayout}
	for _, d := range g.decls {
		layouts[d.name] = d.node.layout()
	}
	for _, c := range g.support.coallocs {
		layouts[c.goType] = c.layout
	}
	if len(g.support.coallocs) == 0 {
		t.Error("the specifications have no coalloc to check")
	}
	for name, got := range layouts {
		goType := scope.Lookup(name).Type()
		want := layout{on32: measure(goType, "386"), on64: measure(goType, "amd64")}
		if !got.equal(want) {
			t.Errorf("%s\n got %+v\nwant %+v", name, got, want)
		}
	}
}

// typeCheck checks the generated files as the Go compiler would.
func typeCheck(t *testing.T, files []File) *types.Package {
	fset := token.NewFileSet()
	var parsed []*ast.File
	for _, f := range files {
		file, err := parser.ParseFile(fset, f.Name, f.Text, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, file)
	}
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", openExportData)}
	pkg, err := config.Check("p", fset, parsed, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

// openExportData opens a compiled package in the build cache. That is much quicker than checking its source.
func openExportData(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

// measure returns the layout that the compiler gives a type on an architecture.
func measure(goType types.Type, arch string) platformLayout {
	sizes := types.SizesFor("gc", arch)
	word := int(sizes.Sizeof(types.Typ[types.Uintptr]))
	l := platformLayout{size: int(sizes.Sizeof(goType)), align: int(sizes.Alignof(goType))}
	var visit func(goType types.Type, offset int)
	visit = func(goType types.Type, offset int) {
		switch goType := goType.Underlying().(type) {
		case *types.Pointer, *types.Slice:
			l.pointers = append(l.pointers, offset)
		case *types.Interface:
			l.pointers = append(l.pointers, offset+word)
			l.interfaces++
		case *types.Basic:
			if goType.Kind() == types.String {
				l.pointers = append(l.pointers, offset)
			}
		case *types.Array:
			for i := range goType.Len() {
				visit(goType.Elem(), offset+int(i*sizes.Sizeof(goType.Elem())))
			}
		case *types.Struct:
			var fields []*types.Var
			for field := range goType.Fields() {
				fields = append(fields, field)
			}
			end := offset
			padTo := func(next int) {
				for ; end < next; end++ {
					l.padding = append(l.padding, end)
				}
			}
			for i, at := range sizes.Offsetsof(fields) {
				padTo(offset + int(at))
				visit(fields[i].Type(), end)
				end += int(sizes.Sizeof(fields[i].Type()))
			}
			padTo(offset + int(sizes.Sizeof(goType)))
		default:
			panic("no layout for " + goType.String())
		}
	}
	visit(goType, 0)
	return l
}

func TestOnlyMatchingLayoutsArePooled(t *testing.T) {
	for _, test := range []struct {
		name   string
		layout layout
		method string
		n      int
	}{
		{"a CHOICE", structLayout(interfaceLayout, pointerLayout), "Words", 3},
		{"two slices", structLayout(sliceLayout, sliceLayout), "Slices", 2},
		{"a pointer and a number", structLayout(pointerLayout, numberLayout(8)), "", 0},
		{"a slice on 64 bits only", structLayout(pointerLayout, numberLayout(8), numberLayout(8)), "", 0},
		{"padding after an empty field", structLayout(pointerLayout, emptyLayout), "", 0},
		{"a string", stringLayout, "", 0},
	} {
		if method, n := poolFor(test.layout); method != test.method || n != test.n {
			t.Errorf("%s takes %d of %q, want %d of %q", test.name, n, method, test.n, test.method)
		}
	}
}

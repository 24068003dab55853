package gogen

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

// Handwritten returns the names that the user's own files in dir declare in package pkg, for use in
// [Options]. A method has the form "Type.Method". A file that cannot be read or parsed is not an
// error here, because the Go compiler will report it.
//
// Release v1.0.0 generated few methods, and no constants for value assignments. Its users added
// their own, and that code must still build.
func Handwritten(dir, pkg string) map[string]bool {
	declared := map[string]bool{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".go") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text, err := os.ReadFile(path)
		if err != nil || bytes.HasPrefix(text, []byte(generatedHeader)) {
			continue
		}
		file, _ := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
		if file.Name.Name != pkg {
			continue
		}
		for _, d := range file.Decls {
			for _, name := range namesIn(d) {
				declared[name] = true
			}
		}
	}
	return declared
}

// namesIn returns the names that a top-level declaration declares.
func namesIn(d ast.Decl) (names []string) {
	switch d := d.(type) {
	case *ast.FuncDecl:
		return []string{receiverPrefix(d.Recv) + d.Name.Name}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

// receiverPrefix returns "Type." for a method, and "" for a function.
func receiverPrefix(receiver *ast.FieldList) string {
	if receiver.NumFields() == 0 {
		return ""
	}
	return strings.TrimPrefix(types.ExprString(receiver.List[0].Type), "*") + "."
}

// hasOwnMethod reports whether the user has given d a method of that name.
func (g *generator) hasOwnMethod(d *decl, name string) bool {
	return g.handwritten[d.name+"."+name]
}

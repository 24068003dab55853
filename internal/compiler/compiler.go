// Package compiler turns published specifications into a schema. Each phase is a package:
//
//	extract  takes the ASN.1 out of files and documents, keeping every line in its place
//	syntax   parses it into modules
//	check    resolves those into a schema, the graph in which nothing is left to look up
//	gogen    writes Go from a schema
//
// Package dynamic takes the place of the last for those who generate no code.
package compiler

import (
	"github.com/busyhour/busyhour/internal/compiler/check"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// Load compiles the specification in the given files and folders.
func Load(paths ...string) (*schema.Schema, error) {
	sources, err := extract.Load(paths...)
	if err != nil {
		return nil, err
	}
	return Compile(sources...)
}

// Compile compiles modules that belong together. Its error is a [syntax.Errors].
func Compile(sources ...extract.Source) (*schema.Schema, error) {
	var errs syntax.Errors
	var modules []*syntax.Module
	for _, source := range sources {
		modules = append(modules, syntax.Parse(&syntax.File{Name: source.Name, Text: source.Text}, &errs)...)
	}
	s := check.Modules(modules, &errs)
	if err := errs.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Generate compiles the specification in the given files and folders into a Go package in dir.
func Generate(paths []string, dir string, options gogen.Options) error {
	s, err := Load(paths...)
	if err != nil {
		return err
	}
	files, err := gogen.Generate(s, options)
	if err != nil {
		return err
	}
	return gogen.Write(dir, files)
}

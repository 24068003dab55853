// Package compiler turns published ASN.1 specifications into a schema, and a schema into Go.
//
// It only joins the phases together. Each phase is a package:
//
//	extract  takes the ASN.1 out of files and documents, and keeps each line's position
//	syntax   parses that text into modules
//	check    resolves the modules into a schema
//	schema   defines the schema: a graph of types in which every reference is resolved
//	gogen    writes a Go package from a schema
//
// [Load] and [Compile] run the phases up to check. Their result also serves package interpret,
// which decodes and encodes without generated code. [Generate] runs all the phases.
//
// Between syntax and check, copies.go chooses among copies of the same module.
//
// Published specifications often have errors, mostly in types that a given user does not need.
// So unless [Options] is strict, an error only removes the types that depend on it, and is
// reported as a warning (warnings.go).
package compiler

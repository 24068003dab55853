// Package table turns decoded messages into rows of CSV. It implements the flags
// --field and --each, which docs/tables.md describes.
//
// [New] checks the user's fields against the types, so that a misspelt path is found
// before any message is read. It also decides where each path starts: at the element
// that makes the row, at a value around that element, or at the message. That place
// is the column's "scope".
//
// A [Table] never changes, so goroutines may share it. Each has its own [Writer].
// A Writer walks a message to the elements that make rows, and from each element to
// the values of its cells.
//
//	table.go      fields, and the Table
//	scope.go      where a field's path starts
//	origin.go     the fields that are not in the message, such as its time
//	writer.go     rows
//	cell.go       the text of one cell, and its quoting
//	format.go     the formats, such as tbcd and ip
//	timestamp.go  the format timestamp
package table

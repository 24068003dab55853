// Package table turns decoded messages into rows of CSV.
//
// [New] holds the user's fields against the types, so that a misspelt one is found
// before any message is read. It decides where each path starts (scope.go): at the
// element that makes the row, at a value around that, or at the message.
//
// A [Table] does not change. Each goroutine has a [Writer] (writer.go), which walks a message
// to its elements, and from each to the values of the cells. format.go makes text of
// those, and origin.go has the fields that are not in the message, such as its time.
package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// A Field is a column as the user asks for it.
type Field struct {
	Name, Path string
	Format     string // empty for the type's own
}

// ParseField reads NAME=PATH[:FORMAT]. Without a name, the path is the name too.
func ParseField(text string) (Field, error) {
	// A search in the path may hold both signs.
	f := Field{Path: text}
	beforeSearch, _, _ := strings.Cut(text, "[")
	name, _, hasName := strings.Cut(beforeSearch, "=")
	if hasName {
		f.Path = text[len(name)+1:]
	}
	if colon := strings.LastIndexByte(f.Path, ':'); colon > strings.LastIndexByte(f.Path, ']') {
		f.Path, f.Format = f.Path[:colon], strings.TrimSpace(f.Path[colon+1:])
	}
	f.Path = strings.TrimSpace(f.Path)
	f.Name = f.Path
	if hasName {
		f.Name = strings.TrimSpace(name)
	}
	if f.Name == "" || f.Path == "" {
		return f, errors.New("expected NAME=PATH, or NAME=PATH:FORMAT")
	}
	_, err := formatNamed(f.Format)
	return f, err
}

func (f Field) String() string {
	if f.Name == f.Path {
		return f.Path
	}
	return f.Name + "=" + f.Path
}

// Options say what a table has.
type Options struct {
	Fields []Field
	Each   string // the path of the list whose elements make the rows; if empty, the messages do

	// Spreadsheet asks for a file that a spreadsheet opens without taking an IMSI for a number.
	Spreadsheet bool
}

// A Table says how messages become rows.
type Table struct {
	each           valuepath.Path
	columns        []column
	strings        []*schema.Type
	forSpreadsheet bool
}

type column struct {
	name   string
	format *format // or nil

	origin *originField // if the field is not in the message
	path   valuepath.Path
	scope  int // the path starts where so many steps of the table's each have led
}

// New returns the table for messages of the types.
func New(options Options, resolver valuepath.Resolver, messages []*schema.Type) (*Table, error) {
	eachText := strings.TrimLeft(options.Each, rootSigns)
	each, err := resolver.FromMessage(valuepath.Parse(eachText), messages...)
	if err == nil && options.Each != "" && !each.ThroughLists() {
		err = fmt.Errorf("the path leads to %s, and not to a list", each.DescribeEnds())
	}
	if err != nil {
		return nil, fmt.Errorf("--each %s: %w", options.Each, err)
	}

	t := &Table{each: each.Path, strings: each.Strings, forSpreadsheet: options.Spreadsheet}
	for _, f := range options.Fields {
		c, err := t.newColumn(f, scopes{resolver, each})
		if err != nil {
			return nil, fmt.Errorf("--field %v: %w", f, err)
		}
		t.columns = append(t.columns, c)
	}
	return t, nil
}

func (t *Table) newColumn(f Field, around scopes) (column, error) {
	format, err := formatNamed(f.Format)
	if err != nil {
		return column{}, err
	}
	c := column{name: f.Name, format: format}
	if name, isOrigin := strings.CutPrefix(f.Path, "@"); isOrigin {
		return c, c.setOrigin(name)
	}

	resolved, scope, err := around.resolve(f.Path)
	switch {
	case err != nil && originFields[f.Path] != nil:
		return c, c.setOrigin(f.Path)
	case err != nil:
		return c, withOriginAdvice(err, f.Path)
	case format != nil && format.takes != nil:
		resolved.ThroughLists() // the format is meant for each element
		if !format.suitsAny(resolved.Ends()) {
			advice := format.memberAdvice(resolved.Ends())
			return c, fmt.Errorf("the path leads to %s, which the format %s is not for%s", resolved.DescribeEnds(), format.name, advice)
		}
	}
	c.path, c.scope = resolved.Path, scope
	t.strings = append(t.strings, resolved.Strings...)
	return c, nil
}

// Strings returns the types of those that the table's paths may lead into.
func (t *Table) Strings() []*schema.Type {
	return t.strings
}

// Header returns the first line.
func (t *Table) Header() (line []byte) {
	if t.forSpreadsheet {
		line = append(line, "\uFEFF"...) // or Excel reads the file in the system's code page
	}
	for i, c := range t.columns {
		if i > 0 {
			line = append(line, ',')
		}
		line = csvtable.AppendCell(line, []byte(c.name))
	}
	return append(line, '\n')
}

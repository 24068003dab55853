package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/internal/charset"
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
	// A search such as [id=1] may contain "=" and ":", so look for them only outside brackets.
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

// String returns the field as the user wrote it, without the format.
func (f Field) String() string {
	if f.Name == f.Path {
		return f.Path
	}
	return f.Name + "=" + f.Path
}

// Options say what a table has.
type Options struct {
	Fields []Field
	Each   string // the path of the list whose elements make the rows; if empty, each message makes a row

	// Spreadsheet asks for a file that a spreadsheet opens without taking an IMSI for a number.
	Spreadsheet bool
}

// A Table says how messages become rows.
type Table struct {
	each           valuepath.Path // from a message to the values that make rows
	columns        []column
	strings        []*schema.Type // see Strings
	forSpreadsheet bool
}

// A column is a Field that has been resolved. It has either an origin or a path.
type column struct {
	name   string
	format *format // or nil

	origin *originField
	path   valuepath.Path
	scope  int // where the path starts; see scopes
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

// newColumn resolves a field. A name such as "time" means the origin field only if the message has no such member.
func (t *Table) newColumn(f Field, around scopes) (column, error) {
	format, err := formatNamed(f.Format)
	if err != nil {
		return column{}, err
	}
	c := column{name: f.Name, format: format}
	if name, isOrigin := strings.CutPrefix(f.Path, "@"); isOrigin {
		err = c.setOrigin(name)
		return c, err
	}

	resolved, scope, err := around.resolve(f.Path)
	switch {
	case err != nil && originFields[f.Path] != nil:
		err = c.setOrigin(f.Path)
		return c, err
	case err != nil:
		return c, withOriginAdvice(err, f.Path)
	case format != nil && format.accepts != nil:
		resolved.ThroughLists() // the format is meant for each element
		if !format.suitsAny(resolved.Ends()) {
			advice := format.memberAdvice(resolved.Ends())
			ends := resolved.DescribeEnds()
			return c, fmt.Errorf("the path leads to %s, which the format %s is not for%s", ends, format.name, advice)
		}
	}
	c.path, c.scope = resolved.Path, scope
	t.strings = append(t.strings, resolved.Strings...)
	return c, nil
}

// Strings returns the types of the strings that the table's paths may lead into. The caller must open them.
func (t *Table) Strings() []*schema.Type {
	return t.strings
}

// Header returns the first line.
func (t *Table) Header() (line []byte) {
	if t.forSpreadsheet {
		line = append(line, charset.ByteOrderMark...) // or Excel reads the file in the system's code page
	}
	for i, c := range t.columns {
		if i > 0 {
			line = append(line, ',')
		}
		line = csvtable.AppendCell(line, []byte(c.name))
	}
	return append(line, '\n')
}

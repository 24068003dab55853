package httpload

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// A table is a CSV file of a scenario.
type table struct {
	file   string // as written
	format csvtable.Format
	reuse  bool // start again when the rows have run out

	used   []column
	header []string   // the names of all its columns
	rows   [][]string // of the used columns; nil if the file is only on another machine
	taken  atomic.Int64
}

// A column is one that a placeholder names.
type column struct {
	name    string
	slot    int
	numeric bool // every row has a JSON number there, or every row true or false
	isURL   bool // some step's URL starts with it
}

var (
	jsonNumber  = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	jsonBoolean = regexp.MustCompile(`^(true|false)$`)
)

func (t *table) fill(values []value, row []string) {
	for i, c := range t.used {
		v := value{set: true, text: row[i], literal: c.numeric}
		if c.isURL {
			v.reference, _ = resolve("/", v.text) // readTable has checked it
		}
		values[c.slot] = v
	}
}

// columnSlot returns the slot of ${table.column}, and so notes that the column is used.
func (s scope) columnSlot(tableName, columnName string) (int, error) {
	t := s.tables[tableName]
	if t == nil {
		return 0, fmt.Errorf("${%s.%s} would be a column of a file, and the scenario's csv has no %[1]s; ${env.NAME} is from the environment", tableName, columnName)
	}
	name := tableName + "." + csvtable.Key(columnName)
	if _, known := s.slots[name]; !known {
		t.used = append(t.used, column{name: columnName, slot: s.add(name)})
	}
	return s.slots[name], nil
}

func (p *scenarioParser) tables(n *yamltree.Node) {
	if n != nil && n.Kind == yamltree.Scalar {
		p.Errorf(n.Position, "csv should give each file a name, as in csv: {users: users.csv}, for placeholders such as ${users.email}")
		return
	}
	for _, m := range p.Entries(n, "csv") {
		s, fields := p.source(m, "file", "reuse", "columns", "separator", "allow_empty")
		t := &table{file: p.Scalar(fields["file"], "file"), reuse: p.boolean(fields["reuse"], "reuse", true)}
		t.format.AllowEmpty = p.boolean(fields["allow_empty"], "allow_empty", false)
		for _, name := range p.Scalars(fields["columns"], "columns") {
			t.format.Columns = append(t.format.Columns, name.Text)
		}
		if separator := fields["separator"]; p.Is(separator, yamltree.Scalar, "separator") {
			var err error
			t.format.Separator, err = csvtable.ParseSeparator(separator.Text)
			p.check(separator, err)
		}
		s.table, p.names.tables[s.name] = t, t
	}
}

func (p *scenarioParser) boolean(n *yamltree.Node, what string, usual bool) bool {
	if !p.Is(n, yamltree.Scalar, what) {
		return usual
	}
	switch strings.ToLower(n.Text) {
	case "true", "yes":
		return true
	case "false", "no":
		return false
	}
	p.Errorf(n.Position, "%s is %q, and should be true or false", what, n.Text)
	return usual
}

func (p *scenarioParser) readTable(s *source) {
	t := s.table
	if len(t.used) == 0 {
		p.Errorf(s.at, "no step uses %s; name a column as ${%[1]s.COLUMN}", s.name)
		return
	}
	path, isHere := p.locate(t.file)
	if !isHere {
		return
	}
	var wanted []string
	for _, c := range t.used {
		wanted = append(wanted, c.name)
	}
	read, err := t.format.ReadFile(path, wanted)
	if err != nil {
		p.Errorf(s.at, "%v", err)
		return
	}
	t.header, t.rows = read.Header, read.Rows
	for i := range t.used {
		c := &t.used[i]
		allMatch := func(form *regexp.Regexp) bool {
			return !slices.ContainsFunc(t.rows, func(row []string) bool { return !form.MatchString(row[i]) })
		}
		c.numeric, c.isURL = allMatch(jsonNumber) || allMatch(jsonBoolean), p.urlSlots[c.slot]
		if !c.isURL {
			continue
		}
		for j, row := range t.rows {
			if _, err := resolve("/", row[i]); err != nil {
				p.Errorf(s.at, "%s:%d:1: a request starts with %s, and %v", path, read.Lines[j], c.name, err)
				break
			}
		}
	}
}

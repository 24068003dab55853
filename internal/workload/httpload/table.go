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
	header []string     // the names of all its columns
	rows   [][]string   // with only the used columns; nil if the file is on another machine
	taken  atomic.Int64 // how many rows the clients have drawn, over all runs
}

// A column is a column of a table that a placeholder names.
type column struct {
	name    string
	slot    int
	isValue bool // it stands in JSON without quotes
	isURL   bool // some step's URL starts with it
	literal bool // it is a value, and holds numbers, or true and false
}

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	// A spreadsheet writes TRUE.
	boolean = regexp.MustCompile(`^(?i:true|false)$`)
	// A number as a spreadsheet shows it, such as 1,5 or $1,234, and a code such as 007 or +4670, which is text.
	shownNumber = regexp.MustCompile(`^[-+]?\p{Sc}?[\p{Zs}-]?\p{Nd}[\p{Nd}\p{Zs}.,'’．]*[\p{Sc}%]?$`)
	code        = regexp.MustCompile(`^\+?\d+$`)
)

// fill copies a row into a client's values.
func (t *table) fill(values []value, row []string) {
	for i, c := range t.used {
		v := value{set: true, text: row[i], literal: c.literal}
		if c.isURL {
			v.reference, _ = resolve("/", v.text) // readTable has checked it
		}
		values[c.slot] = v
	}
}

// columnSlot returns the slot of ${table.column}, and so notes that the column is used, and where.
func (s scope) columnSlot(tableName, columnName string, where place) (int, error) {
	t := s.tables[tableName]
	if t == nil {
		return 0, fmt.Errorf("${%s.%s} would be a column of a file, and the scenario's csv has no %[1]s; "+
			"${env.NAME} is from the environment", tableName, columnName)
	}
	name := tableName + "." + csvtable.Key(columnName)
	if _, known := s.slots[name]; !known {
		t.used = append(t.used, column{name: columnName, slot: s.add(name)})
	}
	slot := s.slots[name]
	if where == asJSON {
		i := slices.IndexFunc(t.used, func(c column) bool { return c.slot == slot })
		t.used[i].isValue = true
	}
	return slot, nil
}

// tables reads the scenario's csv key. The files themselves are read later, by readTable.
func (p *scenarioParser) tables(n *yamltree.Node) {
	if n != nil && n.Kind == yamltree.Scalar {
		p.Errorf(n.Position, "csv should give each file a name, as in csv: {users: users.csv}, "+
			"for placeholders such as ${users.email}")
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
		s.table = t
		p.names.tables[s.name] = t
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

// readTable reads the used columns of a source's file, and checks their cells.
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
		t.used[i].isURL = p.urlSlots[t.used[i].slot]
		if row, err := t.checkColumn(i, s.name); err != nil {
			p.Errorf(s.at, "%s:%d:1: %v", path, read.Lines[row], err)
		}
	}
}

// checkColumn checks that the cells of the i'th used column suit the places where they land, and finds the
// column's type in JSON. With an error it returns the row.
func (t *table) checkColumn(i int, name string) (row int, err error) {
	c := &t.used[i]
	firstWhere := func(test func(cell string) bool) int {
		return slices.IndexFunc(t.rows, func(row []string) bool { return test(row[i]) })
	}
	if c.isURL {
		if row := firstWhere(isNoURL); row >= 0 {
			return row, fmt.Errorf("a request starts with %s, and here it is not a URL", c.name)
		}
	}
	if !c.isValue {
		return 0, nil
	}
	// One odd cell must not turn a column of numbers into strings unnoticed.
	for _, form := range []*regexp.Regexp{jsonNumber, boolean} {
		if firstWhere(form.MatchString) < 0 {
			continue
		}
		if row := firstWhere(func(cell string) bool { return cell != "" && !form.MatchString(cell) }); row >= 0 {
			return row, errUnclearType(name, c.name)
		}
		c.literal = true
		return 0, nil
	}
	isAmbiguous := func(cell string) bool { return shownNumber.MatchString(cell) && !code.MatchString(cell) }
	if row := firstWhere(isAmbiguous); row >= 0 {
		return row, errUnclearType(name, c.name)
	}
	return 0, nil
}

func isNoURL(cell string) bool {
	_, err := resolve("/", cell)
	return err != nil
}

func errUnclearType(table, column string) error {
	return fmt.Errorf(`it is unclear whether %[2]s is text in JSON; write every cell as JSON does, such as 1234.5 or true, `+
		`or send them all as text with quotes, as in "${%[1]s.%[2]s}"`, table, column)
}

package schema

// A Table is a table constraint (X.682 10): one column of an object set, with the keys
// that select a row. The comment of package check has an example.
type Table struct {
	SetName string // empty if the set is written in place
	Keys    []Key  // none if nothing selects a row
	Rows    []Row  // one for each object that has all the keys

	// Numbers has the [Value.Number] of each row's first key, in one array for a quick search.
	Numbers []int64
}

// A Key is the member whose value selects a row.
type Key struct {
	Owner *Body    // the nearest type that holds both the key and what it selects
	Path  []*Field // the members that lead from Owner to the key
}

// Column returns the field of the class that the key gives a value of.
func (k Key) Column() string {
	return k.Path[len(k.Path)-1].Type.Column
}

// A Row is an object, with its keys and what it has in the table's column.
type Row struct {
	Keys   []Value
	Type   *Type  // for a column of types; nil if the object does not set it
	Value  *Value // for a column of values; nil if the object does not set it
	Object *Object
}

// An Object holds the values of an information object. Its maps are by field name, with the &.
type Object struct {
	Name   string
	Values map[string]*Value
	Refs   map[string]string // for a setting that is written as a name, that name
}

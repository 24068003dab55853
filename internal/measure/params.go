package measure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// A Param is one setting of a measurement. Its value is text, so that 010 and
// 1.10 stay as they were written.
type Param struct{ Name, Value string }

// Params is a list of parameters. Their order is kept, because it is the order of a table's
// columns.
type Params []Param

// Get returns the value of the named parameter.
func (ps Params) Get(name string) (string, bool) {
	for _, p := range ps {
		if p.Name == name {
			return p.Value, true
		}
	}
	return "", false
}

// With returns ps with one more parameter, unless ps has that name already. It does not modify
// ps.
func (ps Params) With(name string, value any) Params {
	if _, ok := ps.Get(name); ok {
		return ps
	}
	return append(ps[:len(ps):len(ps)], Param{name, fmt.Sprint(value)})
}

// String gives the form "ues=1000 cores=2".
func (ps Params) String() string {
	words := make([]string, len(ps))
	for i, p := range ps {
		words[i] = p.Name + "=" + p.Value
	}
	return strings.Join(words, " ")
}

// MarshalJSON writes an object. A value that is a valid JSON number is written as one, and any
// other as a string.
func (ps Params) MarshalJSON() ([]byte, error) {
	b := []byte{'{'}
	for i, p := range ps {
		if i > 0 {
			b = append(b, ',')
		}
		name, _ := json.Marshal(p.Name)
		value, err := json.Marshal(json.Number(p.Value))
		if err != nil || p.Value == "" {
			value, _ = json.Marshal(p.Value)
		}
		b = fmt.Appendf(b, "%s:%s", name, value)
	}
	return append(b, '}'), nil
}

// UnmarshalJSON reads an object of strings, numbers and booleans.
func (ps *Params) UnmarshalJSON(b []byte) error {
	*ps = nil
	dec := json.NewDecoder(bytes.NewReader(b))
	dec.UseNumber()
	open, err := dec.Token()
	if err != nil || open == nil { // null means no parameters
		return err
	}
	if open != json.Delim('{') {
		return fmt.Errorf("params is %.40s, and should be an object", b)
	}

	seen := map[json.Token]bool{}
	for dec.More() {
		name, err := dec.Token()
		if err != nil {
			return err
		}
		value, err := dec.Token()
		if err != nil {
			return err
		}
		if _, nested := value.(json.Delim); nested || seen[name] {
			return fmt.Errorf("the parameter %q should have one value, a number or a string", name)
		}
		seen[name] = true
		if value != nil {
			*ps = append(*ps, Param{fmt.Sprint(name), fmt.Sprint(value)})
		}
	}
	return nil
}

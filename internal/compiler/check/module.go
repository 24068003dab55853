package check

import (
	"maps"
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

type module struct {
	*syntax.Module
	definitions map[string]*definition
	imports     map[string][]*syntax.Import
}

func (c *checker) newModule(parsed *syntax.Module) *module {
	m := &module{
		Module:      parsed,
		definitions: make(map[string]*definition, len(parsed.Assignments)),
		imports:     map[string][]*syntax.Import{},
	}
	for _, a := range parsed.Assignments {
		if first := m.definitions[a.Name.Text]; first != nil {
			c.errs.Addf(a.Name.Pos, "%s is defined twice; the first is at %v", a.Name.Text, first.Name.Pos)
			continue
		}
		m.definitions[a.Name.Text] = &definition{Assignment: a, module: m}
	}
	for i, from := range parsed.Imports {
		for _, name := range from.Names {
			m.imports[name.Text] = append(m.imports[name.Text], &parsed.Imports[i])
		}
	}
	return m
}

func (c *checker) declare(parsed *syntax.Module) {
	name := parsed.Name.Text
	for _, other := range c.byName[name] {
		if other.OID.Arcs() == parsed.OID.Arcs() {
			c.errs.Addf(parsed.Name.Pos, "module %s is given twice; the first is at %v", name, other.Name.Pos)
			return
		}
	}
	m := c.newModule(parsed)
	c.modules = append(c.modules, m)
	c.byName[name] = append(c.byName[name], m)
}

// source returns the module that an import names, or nil. The name decides,
// since identifiers in imports often lag a version behind; the identifier
// serves between modules of one name, and for a module that was renamed.
func (c *checker) source(from *syntax.Import) *module {
	candidates := c.byName[from.From.Text]
	if len(candidates) == 1 {
		return candidates[0]
	}
	arcs := from.OID.Arcs()
	for _, m := range slices.Concat(candidates, c.modules) {
		if len(arcs) > 8 && m.OID.Arcs() == arcs {
			return m
		}
	}
	if len(candidates) > 0 {
		return candidates[0]
	}
	return nil
}

// provided returns the definitions that a name has in m, its own or imported.
func (c *checker) provided(m *module, name string, via ...*module) (found []*definition) {
	if d := m.definitions[name]; d != nil {
		return []*definition{d}
	}
	if slices.Contains(via, m) {
		return nil
	}
	for _, from := range m.imports[name] {
		if source := c.source(from); source != nil {
			for _, d := range c.provided(source, name, append(via, m)...) {
				if !slices.Contains(found, d) {
					found = append(found, d)
				}
			}
		}
	}
	return found
}

func (c *checker) checkImports(m *module) {
	for i, from := range m.Imports {
		source := c.source(&m.Imports[i])
		if source == nil {
			hint := spelling.Suggest(from.From.Text, slices.Collect(maps.Keys(c.byName)))
			if hint == "" {
				hint = "; add its file"
			}
			c.errs.Addf(from.From.Pos, "module %s is not among the files given%s", from.From.Text, hint)
			continue
		}
		for _, name := range from.Names {
			exported := source.ExportsAll ||
				slices.ContainsFunc(source.Exports, func(n syntax.Name) bool { return n.Text == name.Text })
			switch {
			case c.provided(source, name.Text) == nil:
				if c.predefined(name) == nil {
					c.errs.Addf(name.Pos, "module %s does not define %s%s", from.From.Text, name.Text, c.hint(name.Text, source, nil))
				}
			case !exported:
				c.errs.Addf(name.Pos, "module %s does not export %s; add it to its EXPORTS", from.From.Text, name.Text)
			}
		}
	}
	for _, name := range m.Exports {
		if m.definitions[name.Text] == nil && m.imports[name.Text] == nil {
			c.errs.Addf(name.Pos, "%s is exported but not defined%s", name.Text, c.hint(name.Text, m, nil))
		}
	}
}

// hint says what to do about a name that m lacks.
func (c *checker) hint(name string, m *module, others []string) string {
	// Each costs a pass over all names, and nobody reads so many.
	if c.hints++; c.hints > 200 {
		return ""
	}
	for _, other := range c.modules {
		if other.definitions[name] != nil {
			return "; import it FROM " + other.Name.Text
		}
	}
	known := slices.AppendSeq(others, maps.Keys(m.definitions))
	known = slices.AppendSeq(known, maps.Keys(m.imports))
	known = slices.AppendSeq(known, maps.Keys(charsets))
	return spelling.Suggest(name, append(known, "INTEGER", "BOOLEAN", "NULL", "REAL", "ENUMERATED", "SEQUENCE", "CHOICE"))
}

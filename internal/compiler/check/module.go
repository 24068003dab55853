package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// A module is a parsed module, indexed by the names that it defines and imports.
type module struct {
	*syntax.Module
	header        *unit // has the errors that break all of its definitions
	definitions   map[string]*definition
	imports       map[string][]*syntax.Import // a name may be imported from several modules
	failedImports map[string]*unit            // by name; whatever uses that name depends on the unit
}

func (c *checker) newModule(parsed *syntax.Module) *module {
	m := &module{
		Module:        parsed,
		header:        c.newUnit(),
		definitions:   make(map[string]*definition, len(parsed.Assignments)),
		imports:       map[string][]*syntax.Import{},
		failedImports: map[string]*unit{},
	}
	m.header.errors = slices.Clone(parsed.HeaderErrors)
	for _, a := range parsed.Assignments {
		c.addDefinition(m, a)
	}
	for i, from := range parsed.Imports {
		for _, name := range from.Names {
			m.imports[name.Text] = append(m.imports[name.Text], &parsed.Imports[i])
		}
	}
	return m
}

// addDefinition enters an assignment in m. If the name is taken, the first definition
// stays. It is broken unless both have the same words, since either may be the right one.
func (c *checker) addDefinition(m *module, a *syntax.Assignment) {
	const twice = "%s is defined twice; the first is at %v"
	first := m.definitions[a.Name.Text]
	switch {
	case first == nil || first.Stray:
		d := &definition{Assignment: a, module: m, text: c.newUnit(m.header)}
		d.text.errors = slices.Clone(a.Errors)
		m.definitions[a.Name.Text] = d
	case a.Stray: // prose that begins with the name, and has its own error
	case a.Source != "" && slices.Equal(strings.Fields(a.Source), strings.Fields(first.Source)):
		c.errs.Toleratef(a.Name.Pos, twice, a.Name.Text, first.Name.Pos)
	default:
		c.errorIn(first.text, a.Name.Pos, twice, a.Name.Text, first.Name.Pos)
	}
}

// declare adds a module. Two may share a name if their object identifiers differ.
func (c *checker) declare(parsed *syntax.Module) {
	name := parsed.Name.Text
	for _, other := range c.byName[name] {
		c.schema.NamesClash = true
		if other.OID.Arcs() == parsed.OID.Arcs() {
			c.reportSecondCopy(other, parsed)
			return
		}
	}
	m := c.newModule(parsed)
	c.modules = append(c.modules, m)
	c.byName[name] = append(c.byName[name], m)
}

// reportSecondCopy reports a different copy of m, which breaks what either copy defines.
// The names that only the second has are added to m, so that a user who asks for one of
// them gets this error, and not "no such type".
func (c *checker) reportSecondCopy(m *module, second *syntax.Module) {
	c.errorIn(m.header, second.Name.Pos,
		"module %s is given twice, and differs from the first at %v; say which file to use, with --prefer", m.Name.Text, m.Name.Pos)
	for _, a := range second.Assignments {
		if m.definitions[a.Name.Text] == nil {
			nameOnly := &syntax.Assignment{Name: a.Name, Governor: a.Governor, Stray: a.Stray}
			m.Assignments = append(m.Assignments, nameOnly)
			c.addDefinition(m, nameOnly)
		}
	}
}

// maxVagueArcs is a length of [syntax.Fragment.Arcs], that of " 1 2 3 4". Arcs omits the
// arcs that are only names, so a text this short may well fit unrelated modules.
const maxVagueArcs = 8

// importedModule returns the module that an import names, or nil.
//
// The name decides, since the object identifier in an import is often a version behind.
// The identifier only chooses between modules of one name, or finds a module that was renamed.
func (c *checker) importedModule(from *syntax.Import) *module {
	candidates := c.byName[from.From.Text]
	if len(candidates) == 1 {
		return candidates[0]
	}
	if arcs := from.OID.Arcs(); len(arcs) > maxVagueArcs {
		for _, m := range slices.Concat(candidates, c.modules) {
			if m.OID.Arcs() == arcs {
				return m
			}
		}
	}
	if len(candidates) > 0 {
		return candidates[0]
	}
	return nil
}

// definitionsOf returns what a name means in m: its own definition, or else those that it
// imports. A module may pass on a name that it has imported, so the search follows
// imports. It has come via the given modules, and stops if it meets one again.
func (c *checker) definitionsOf(m *module, name string, via ...*module) (found []*definition) {
	if d := m.definitions[name]; d != nil {
		return []*definition{d}
	}
	if slices.Contains(via, m) {
		return nil
	}
	for _, from := range m.imports[name] {
		source := c.importedModule(from)
		if source == nil {
			continue
		}
		for _, d := range c.definitionsOf(source, name, append(via, m)...) {
			if !slices.Contains(found, d) {
				found = append(found, d)
			}
		}
	}
	return found
}

// checkImports reports the errors in a module's imports and exports. An import that
// fails breaks only the definitions that use it.
func (c *checker) checkImports(m *module) {
	for i := range m.Imports {
		from := &m.Imports[i]
		source := c.importedModule(from)
		if source == nil {
			c.reportMissingModule(m, from)
			continue
		}
		for _, name := range from.Names {
			c.checkImport(m, source, from, name)
		}
	}

	for _, name := range m.Exports {
		if m.definitions[name.Text] == nil && m.imports[name.Text] == nil {
			c.errs.Addf(name.Pos, "%s is exported but not defined%s", name.Text, c.hint(name.Text, m, nil))
		}
	}
}

func (c *checker) reportMissingModule(m *module, from *syntax.Import) {
	c.schema.LacksModules = true
	hint := spelling.Suggest(from.From.Text, slices.Collect(maps.Keys(c.byName)))
	if hint == "" {
		hint = "; add its file"
	}

	failure := c.newUnit()
	c.errorIn(failure, from.From.Pos, "module %s is not among the files given%s", from.From.Text, hint)
	for _, name := range from.Names {
		m.failedImports[name.Text] = failure
	}
}

// checkImport checks one name that m imports from source.
func (c *checker) checkImport(m, source *module, from *syntax.Import, name syntax.Name) {
	if c.definitionsOf(source, name.Text) != nil {
		isListed := slices.ContainsFunc(source.Exports, func(n syntax.Name) bool { return n.Text == name.Text })
		if !source.ExportsAll && !isListed {
			c.errs.Toleratef(name.Pos, "module %s does not export %s; add it to its EXPORTS", from.From.Text, name.Text)
		}
		return
	}

	failure := c.newUnit()
	m.failedImports[name.Text] = failure
	c.inUnit(failure, func() {
		// Old modules import names such as UTF8String, which have since become built in.
		builtin := c.predefined(name)
		if builtin == nil {
			c.errs.Addf(name.Pos, "module %s does not define %s%s", from.From.Text, name.Text, c.hint(name.Text, source, nil))
		}
	})
}

// maxHints bounds the hints of one run. Each costs a pass over all names, and nobody reads so many.
const maxHints = 200

// hint returns advice to add to the error about a name that m lacks, or nothing.
// It suggests one of the names in m, a built-in type, or one of others.
func (c *checker) hint(name string, m *module, others []string) string {
	c.hints++
	if c.hints > maxHints {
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
	known = append(known, "INTEGER", "BOOLEAN", "NULL", "REAL", "ENUMERATED", "SEQUENCE", "CHOICE")
	return spelling.Suggest(name, known)
}

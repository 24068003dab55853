package gogen

import (
	"fmt"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/rules"
)

// goName turns an ASN.1 name into an exported one. A hyphen drops, except
// before a digit, where it may be a minus.
func goName(name string) string {
	var b strings.Builder
	for part := range strings.SplitSeq(name, "-") {
		if part == "" {
			continue
		}
		if part[0] <= '9' && b.Len() > 0 {
			b.WriteByte('_')
		}
		b.WriteString(strings.ToUpper(part[:1]) + part[1:])
	}
	return b.String()
}

// hyphenated is goName for a name that clashes without its hyphens.
func hyphenated(name string) string {
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "-", "_")
}

// memberName is goName for a member of type t. A member must begin in lower
// case, so its type tells which first words are initials: rrcSetup RRCSetup.
func memberName(name string, t *schema.Type) string {
	word := name[:len(name)-len(strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz"))]
	d := t.Definition()
	if d != nil && len(d.Args) > 0 && d.Args[0].Type != nil {
		d = d.Args[0].Type.Definition()
	}
	if initials := strings.ToUpper(word); d != nil && strings.HasPrefix(d.Name, initials) {
		name = initials + name[len(word):]
	}
	return goName(name)
}

// A namespace gives out names that differ.
type namespace map[string]bool

// claim takes the first of the names that is free, or else numbers the last.
func (ns namespace) claim(names ...string) string {
	last := names[len(names)-1]
	for i := 0; ; i++ {
		name := last + "_" + strconv.Itoa(i-len(names)+2) + "_"
		if i < len(names) {
			name = names[i]
		}
		if !ns[name] {
			ns[name] = true
			return name
		}
	}
}

// memberSpace returns the namespace of a struct, in which the methods have their names already.
func memberSpace() namespace {
	ns := namespace{"MarshalJSON": true, "UnmarshalJSON": true}
	for _, rule := range rules.All() {
		ns["Append"+ruleSuffix(rule)] = true
		ns["Unmarshal"+ruleSuffix(rule)] = true
	}
	return ns
}

// claimMember takes a name for a member and for its getter. Members are named
// in order, so that one which a release adds never renames another.
func (ns namespace) claimMember(name string, t *schema.Type) string {
	return ns.claimWithMethod("Get", memberName(name, t), hyphenated(name))
}

// claimWithMethod is claim for a field that has a method too, whose name is the field's after a prefix.
func (ns namespace) claimWithMethod(prefix string, names ...string) string {
	for {
		claimed := ns.claim(names...)
		if !ns[prefix+claimed] {
			ns[prefix+claimed] = true
			return claimed
		}
	}
}

// names are those of a package.
type names struct {
	namespace
	defined map[*schema.Type]string
}

// newNames names all defined types at once, so that none depends on which are generated.
func newNames(s *schema.Schema, pinned map[string]string) (*names, error) {
	n := &names{namespace{"New": true}, map[*schema.Type]string{}}
	for _, name := range slices.Sorted(maps.Keys(pinned)) {
		t, err := s.Lookup(name)
		if err != nil {
			return nil, fmt.Errorf("--name: %w", err)
		}
		to := pinned[name]
		if !token.IsIdentifier(to) || !token.IsExported(to) || strings.HasSuffix(to, "_") || n.claim(to) != to {
			return nil, fmt.Errorf("--name %s=%s: use an exported Go name that is not taken and does not end in _", name, to)
		}
		n.defined[t] = to
	}
	spellings := []func(*schema.Type) string{
		func(t *schema.Type) string { return goName(t.Name) },
		func(t *schema.Type) string { return hyphenated(t.Name) },
		func(t *schema.Type) string { return goName(t.Module) + "_" + goName(t.Name) },
		func(t *schema.Type) string { return hyphenated(t.Module) + "_" + hyphenated(t.Name) },
	}
	for i, spell := range spellings {
		wanted := map[string]int{}
		for _, t := range s.Types {
			if n.defined[t] == "" {
				wanted[spell(t)]++
			}
		}
		for _, t := range s.Types {
			if name := spell(t); n.defined[t] == "" && (wanted[name] == 1 && !n.namespace[name] || i == len(spellings)-1) {
				n.defined[t] = n.claim(name)
			}
		}
	}
	return n, nil
}

// of returns the Go name of a defined type or an instance. Hint serves an instance whose arguments have no names.
func (n *names) of(t *schema.Type, hint string) string {
	if n.defined[t] == "" {
		name := n.instance(t)
		if name == "" {
			name = hint
		}
		if name == "" {
			name = goName(t.Name)
		}
		n.defined[t] = n.claim(name, goName(t.Module)+"_"+name)
	}
	return n.defined[t]
}

func (n *names) instance(t *schema.Type) string {
	if name := n.defined[t]; name != "" {
		return name
	}
	// A container of IEs is known by its object set.
	if len(t.Args) == 1 && t.Args[0].Set && t.IEField() != nil {
		return goName(t.Args[0].Text)
	}
	name := goName(t.Name)
	for _, arg := range t.Args {
		part := goName(strings.Replace(arg.Text, "-", "Minus", boolToInt(strings.HasPrefix(arg.Text, "-"))))
		if d := arg.Type.Definition(); d != nil {
			part = n.instance(d)
		}
		if part == "" {
			return ""
		}
		name += "_" + part
	}
	return name
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

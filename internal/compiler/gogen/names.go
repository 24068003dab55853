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

// This file chooses Go names. Users write these names in their programs, so a name must not change
// when --type changes, when a release of the specification appends members, or when the generator
// learns to write something new. Three rules see to that:
//
//   - All named types get their names first, whether or not they are generated.
//   - Everything else claims names in a fixed order, and a later claim never displaces an earlier
//     one.
//   - The names that the generator invents end in "_". No ASN.1 name can end in a hyphen, so these
//     never clash with a name from the specification.

// goName turns an ASN.1 name into an exported Go name: NGAP-PDU becomes NGAPPDU. A hyphen before a
// digit may mean minus, so it is kept as "_": dB-3 becomes DB_3, and dB3 becomes DB3.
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

// hyphenated is the second choice after goName. It keeps every hyphen as "_", which tells ECGI-List
// from ECGIList.
func hyphenated(name string) string {
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "-", "_")
}

// memberName is goName for a member whose type is t. In ASN.1 a member must begin in lower case,
// even with an acronym. If the name of its type begins with the same word in capitals, the capitals
// are restored: "rrcSetup RRCSetup" becomes RRCSetup. For an instance such as SetupRelease {
// PDCCH-Config }, the argument's name is used.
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

// A namespace is the set of names that are taken in one scope.
type namespace map[string]bool

// claim takes and returns the first of the names that is free. If none is,
// it appends a number to the last one: Name_2_, Name_3_ and so on.
func (ns namespace) claim(names ...string) string {
	for _, name := range names {
		if !ns[name] {
			ns[name] = true
			return name
		}
	}
	for number := 2; ; number++ {
		name := names[len(names)-1] + "_" + strconv.Itoa(number) + "_"
		if !ns[name] {
			ns[name] = true
			return name
		}
	}
}

// memberNamespace returns a namespace for the fields of a struct. The names of an entry point's
// methods are taken in it for every rule, so that no field's name depends on --rule or --type.
func memberNamespace() namespace {
	ns := namespace{"MarshalJSON": true, "UnmarshalJSON": true}
	for _, rule := range rules.All() {
		ns["Append"+ruleSuffix(rule)] = true
		ns["Unmarshal"+ruleSuffix(rule)] = true
	}
	return ns
}

// claimMember takes a name for a member, and the name of its getter. Members are named in order, so
// a member that a later release appends never renames an earlier one.
func (ns namespace) claimMember(name string, t *schema.Type) string {
	return ns.claimWithMethod("Get", memberName(name, t), hyphenated(name))
}

// claimWithMethod is like claim, for a field that also has a method called prefix+name. Both names
// must be free.
func (ns namespace) claimWithMethod(prefix string, names ...string) string {
	for {
		claimed := ns.claim(names...)
		if !ns[prefix+claimed] {
			ns[prefix+claimed] = true
			return claimed
		}
	}
}

// names is the namespace of the package, and the name that each defined type has in it.
type names struct {
	namespace
	defined map[*schema.Type]string
}

// newNames names all the defined types of the schema, so that no name depends on
// which types are generated. Pinned has the names that the user chose.
func newNames(s *schema.Schema, pinned map[string]string) (*names, error) {
	n := &names{namespace: namespace{"New": true}, defined: map[*schema.Type]string{}}
	if err := n.pin(s, pinned); err != nil {
		return nil, err
	}

	// A type gets a spelling only if no other type wants the same one. Types that
	// clash all move on to the next spelling, so their order decides nothing.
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
		isLastSpelling := i == len(spellings)-1
		for _, t := range s.Types {
			if n.defined[t] != "" {
				continue
			}
			name := spell(t)
			if wanted[name] == 1 && !n.namespace[name] || isLastSpelling {
				n.defined[t] = n.claim(name)
			}
		}
	}
	return n, nil
}

// pin gives types the names that the user chose with --name.
func (n *names) pin(s *schema.Schema, pinned map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(pinned)) {
		t, err := s.Lookup(name)
		if err != nil {
			return fmt.Errorf("--name: %w", err)
		}
		to := pinned[name]
		if !token.IsIdentifier(to) || !token.IsExported(to) || strings.HasSuffix(to, "_") || n.namespace[to] {
			return fmt.Errorf("--name %s=%s: use an exported Go name that is not taken and does not end in _", name, to)
		}
		n.defined[t] = n.claim(to)
	}
	return nil
}

// of returns the Go name of a defined type, or of an instance of a parameterized type. An instance
// is named on the first call. It gets the hint if one of its arguments has no name.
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

// instance returns a name for t that is made of its template and its arguments, such as
// SetupRelease_PDCCHConfig. It returns "" if an argument has no name.
func (n *names) instance(t *schema.Type) string {
	if name := n.defined[t]; name != "" {
		return name
	}
	// A container of IEs is named after its object set.
	if len(t.Args) == 1 && t.Args[0].Set && t.IEField() != nil {
		return goName(t.Args[0].Text)
	}
	name := goName(t.Name)
	for _, arg := range t.Args {
		text := arg.Text
		if digits, isNegative := strings.CutPrefix(text, "-"); isNegative {
			text = "Minus" + digits
		}
		part := goName(text)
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

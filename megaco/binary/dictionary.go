package binary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// Definitions are what a [Dictionary] knows in addition to the built-in packages.
type Definitions struct {
	// Packages are added to the built-in ones. A package with the name of a built-in one replaces it.
	Packages []Package `json:"packages,omitzero"`
	// Terminations gives each name its numeric form, such as "0x20000001".
	Terminations map[megaco.TerminationID]string `json:"terminations,omitzero"`
	// DigitMaps gives each name its number.
	DigitMaps map[string]uint16 `json:"digitMaps,omitzero"`
}

// A Package defines an H.248 package.
type Package struct {
	Name       string `json:"name"`
	ID         uint16 `json:"id"`
	Extends    string `json:"extends,omitzero"` // the name of a package whose items this one inherits
	Properties []Item `json:"properties,omitzero"`
	Events     []Item `json:"events,omitzero"`
	Signals    []Item `json:"signals,omitzero"`
	Statistics []Item `json:"statistics,omitzero"`
}

// An Item defines a property, an event, a signal, a statistic or a parameter. An event or a signal has
// Parameters. The others have a Type.
type Item struct {
	Name       string           `json:"name"`
	ID         uint16           `json:"id"`
	Type       Type             `json:"type,omitzero"`
	Values     map[string]int64 `json:"values,omitzero"` // the names of an enumeration, or of particular integers
	Parameters []Item           `json:"parameters,omitzero"`
}

// A Type is the type of a value, or of each value of a list.
type Type string

// The types.
const (
	String      Type = "string"
	Integer     Type = "integer" // also what packages call a double or an unsigned integer
	Boolean     Type = "boolean"
	Enumeration Type = "enumeration"
	OctetString Type = "octets"     // in text, hex digits or a quoted string
	FixedPoint  Type = "fixedPoint" // a whole number and a fraction, of 32 bits each
	SignalName  Type = "signal"
)

// types lists every Type.
var types = []Type{String, Integer, Boolean, Enumeration, OctetString, FixedPoint, SignalName}

// A kind is a kind of item. A package numbers each kind separately, so an event and a signal may have the same ID.
type kind uint8

const (
	property kind = iota
	event
	signal
	statistic
	kinds // the number of kinds
)

func (k kind) String() string { return [...]string{"property", "event", "signal", "statistic"}[k] }

// A Dictionary translates between the names and values of text and the octets
// of binary. It is safe for concurrent use.
type Dictionary struct {
	items     [kinds]index[uint32] // an ID has the package's in its upper half, and the item's in its lower half
	packages  index[uint16]
	digitMaps index[uint16]

	terminations     map[string]numericID // by name, in lower case
	terminationNames map[numericID]megaco.TerminationID
}

// An entry is a package, an item, a parameter or a digit map, in the form in which a Dictionary stores it.
type entry struct {
	name       string // in lower case; for an item of a package, "package/item"
	id         uint32
	typ        Type                   // empty for an event, a signal, or a name that is not in the dictionary
	numbers    map[string]int64       // the named values, by name in lower case
	words      map[int64]megaco.Value // the reverse of numbers
	parameters []*entry               // of an event or a signal
}

// An index finds entries by name and by ID.
type index[ID uint16 | uint32] struct {
	byName map[string]*entry
	byID   map[ID]*entry
}

// add adds e, unless its name or its ID is taken.
func (x *index[ID]) add(e *entry) error {
	if x.byName == nil {
		x.byName = map[string]*entry{}
		x.byID = map[ID]*entry{}
	}
	if other := cmp.Or(x.byName[e.name], x.byID[ID(e.id)]); other != nil {
		return fmt.Errorf("%s and %s have the same name or ID", other.name, e.name)
	}
	x.byName[e.name], x.byID[ID(e.id)] = e, e
	return nil
}

// find returns the entry with this name in any letter case, or nil. It tries the name unchanged first,
// because names from a decoder are in lower case already.
func (x *index[ID]) find(name string) *entry {
	if e := x.byName[name]; e != nil {
		return e
	}
	return x.byName[kit.Lower(name)]
}

// baseDictionary returns the dictionary of the built-in packages, which it builds on first use.
var baseDictionary = sync.OnceValue(func() *Dictionary {
	d, err := NewDictionary(Definitions{})
	if err != nil {
		panic(err)
	}
	return d
})

// NewDictionary returns a dictionary of the packages of H.248.1 Annex E and the given definitions.
func NewDictionary(more Definitions) (*Dictionary, error) {
	if err := checkIDs(more.Packages); err != nil {
		return nil, err
	}
	all := slices.DeleteFunc(basePackages(), func(base Package) bool { return isReplaced(base, more.Packages) })
	all = append(all, more.Packages...)

	d := &Dictionary{terminations: map[string]numericID{}, terminationNames: map[numericID]megaco.TerminationID{}}
	for i := range all {
		if err := d.addPackage(&all[i], all); err != nil {
			return nil, fmt.Errorf("package %q: %w", all[i].Name, err)
		}
	}

	// The names are sorted so that an error about two of them is the same on every run.
	for _, name := range slices.Sorted(maps.Keys(more.DigitMaps)) {
		if err := d.digitMaps.add(&entry{name: kit.Lower(name), id: uint32(more.DigitMaps[name])}); err != nil {
			return nil, fmt.Errorf("digit maps: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(more.Terminations)) {
		if err := d.addTermination(name, more.Terminations[name]); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// addTermination gives a name to the ID of the given numeric form, whose "0x" may be left out.
func (d *Dictionary) addTermination(name megaco.TerminationID, numericForm string) error {
	id, ok := parseNumericID("0x" + strings.TrimPrefix(kit.Lower(numericForm), "0x"))
	if !ok {
		return fmt.Errorf("termination %s: %q is not 1 to 8 octets in hex, such as 0x20000001", name, numericForm)
	}
	if other, taken := d.terminationNames[id]; taken {
		return fmt.Errorf("terminations %s and %s have the same ID", other, name)
	}
	d.terminations[kit.Lower(string(name))] = id
	d.terminationNames[id] = name
	return nil
}

// checkIDs refuses a package, an item or a parameter whose ID is 0.
// H.248 numbers them from 1, so a 0 means that the user left the ID out.
func checkIDs(packages []Package) error {
	for _, p := range packages {
		if p.ID == 0 {
			return fmt.Errorf("package %q has no ID", p.Name)
		}
		if name := firstWithoutID(slices.Concat(p.Properties, p.Events, p.Signals, p.Statistics)); name != "" {
			return fmt.Errorf("package %q: %s has no ID", p.Name, name)
		}
	}
	return nil
}

// firstWithoutID returns the name of an item or parameter whose ID is 0, or "".
func firstWithoutID(items []Item) string {
	for _, item := range items {
		if item.ID == 0 {
			return item.Name
		}
		if name := firstWithoutID(item.Parameters); name != "" {
			return name
		}
	}
	return ""
}

// findPackage returns the package with this name in any letter case, or nil.
func findPackage(all []Package, name string) *Package {
	if i := slices.IndexFunc(all, func(p Package) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return &all[i]
	}
	return nil
}

// addPackage adds p with its own items, and with those that it inherits from the other packages in all.
func (d *Dictionary) addPackage(p *Package, all []Package) error {
	if err := checkName(p.Name); err != nil {
		return err
	}
	if err := d.packages.add(&entry{name: kit.Lower(p.Name), id: uint32(p.ID)}); err != nil {
		return err
	}

	// Follow the chain of Extends. A chain with more steps than there are packages is a cycle.
	from := p
	for steps := 0; ; steps++ {
		if err := d.addItems(p, from); err != nil {
			return err
		}
		base := from.Extends
		if base == "" {
			return nil
		}
		from = findPackage(all, base)
		if from == nil || steps > len(all) {
			return fmt.Errorf("it extends %q, which is not defined, or extends itself", base)
		}
	}
}

// addItems adds the items that from defines, as items of p. from is p, or a package that p extends.
func (d *Dictionary) addItems(p, from *Package) error {
	for k, items := range [kinds][]Item{from.Properties, from.Events, from.Signals, from.Statistics} {
		for _, item := range items {
			if err := d.addItem(p, kind(k), item, from != p); err != nil {
				return fmt.Errorf("%s %q: %w", kind(k), item.Name, err)
			}
		}
	}
	return nil
}

// addItem adds one item under the name and the ID of p. It skips an inherited item that p has defined again.
func (d *Dictionary) addItem(p *Package, k kind, item Item, inherited bool) error {
	e, err := newEntry(item, k == property || k == statistic)
	if err != nil {
		return err
	}
	e.name = kit.Lower(p.Name) + "/" + e.name
	e.id |= uint32(p.ID) << 16
	if inherited && d.items[k].byName[e.name] != nil {
		return nil
	}
	return d.items[k].add(e)
}

// checkName refuses a name that text could not carry as one half of package/item.
func checkName(name string) error {
	if !kit.IsWord(name) || !kit.IsLetter(name[0]) || strings.ContainsAny(name, "/*") {
		return fmt.Errorf("the name %q is not a letter and then letters, digits and underscores", name)
	}
	return nil
}

// newEntry converts an item and its parameters. typed says whether the item must have a Type.
func newEntry(item Item, typed bool) (*entry, error) {
	if typed && !slices.Contains(types, item.Type) {
		return nil, fmt.Errorf("its type is %q, and must be one of %q", item.Type, types)
	}
	e := &entry{name: kit.Lower(item.Name), id: uint32(item.ID), typ: item.Type}
	if len(item.Values) > 0 {
		e.numbers = map[string]int64{}
		e.words = map[int64]megaco.Value{}
	}
	for _, word := range slices.Sorted(maps.Keys(item.Values)) {
		e.numbers[kit.Lower(word)], e.words[item.Values[word]] = item.Values[word], megaco.Value(kit.Lower(word))
	}

	var parameters index[uint16] // only to find two with the same name or ID
	for _, p := range item.Parameters {
		parameter, err := newEntry(p, true)
		if err == nil {
			err = parameters.add(parameter)
		}
		if err != nil {
			return nil, fmt.Errorf("parameter %q: %w", p.Name, err)
		}
		e.parameters = append(e.parameters, parameter)
	}
	return e, checkName(item.Name)
}

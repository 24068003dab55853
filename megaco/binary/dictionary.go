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

// Definitions are what a [Dictionary] knows beside the base packages.
type Definitions struct {
	// Packages may replace a base package, by having its name.
	Packages []Package `json:"packages,omitzero"`
	// Terminations gives each name its numeric form, such as "0x20000001".
	Terminations map[megaco.TerminationID]string `json:"terminations,omitzero"`
	DigitMaps    map[string]uint16               `json:"digitMaps,omitzero"`
}

// A Package defines an H.248 package.
type Package struct {
	Name       string `json:"name"`
	ID         uint16 `json:"id"`
	Extends    string `json:"extends,omitzero"` // a package whose items this one has too
	Properties []Item `json:"properties,omitzero"`
	Events     []Item `json:"events,omitzero"`
	Signals    []Item `json:"signals,omitzero"`
	Statistics []Item `json:"statistics,omitzero"`
}

// An Item is an event or signal, which has Parameters, or else a property,
// statistic or parameter, which has a Type.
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

var types = []Type{String, Integer, Boolean, Enumeration, OctetString, FixedPoint, SignalName}

// A kind is one of the series in which a package numbers its items.
type kind uint8

const (
	property kind = iota
	event
	signal
	statistic
	kinds
)

func (k kind) String() string { return [...]string{"property", "event", "signal", "statistic"}[k] }

// A Dictionary translates between the names and values of text and the octets
// of binary. It is safe for concurrent use.
type Dictionary struct {
	items     [kinds]index[uint32]
	packages  index[uint16]
	digitMaps index[uint16]

	terminations     map[string]numericID // by name, in lower case
	terminationNames map[numericID]megaco.TerminationID
}

// An entry is an Item made ready for use. Its name is in lower case, and for a
// package's item begins with that package's.
type entry struct {
	name       string
	id         uint32
	typ        Type
	numbers    map[string]int64
	words      map[int64]megaco.Value
	parameters []*entry
}

type index[ID uint16 | uint32] struct {
	byName map[string]*entry
	byID   map[ID]*entry
}

func (x *index[ID]) add(e *entry) error {
	if x.byName == nil {
		x.byName, x.byID = map[string]*entry{}, map[ID]*entry{}
	}
	if other := cmp.Or(x.byName[e.name], x.byID[ID(e.id)]); other != nil {
		return fmt.Errorf("%s and %s have the same name or ID", other.name, e.name)
	}
	x.byName[e.name], x.byID[ID(e.id)] = e, e
	return nil
}

func (x *index[ID]) find(name string) *entry {
	if e := x.byName[name]; e != nil {
		return e
	}
	return x.byName[kit.Lower(name)]
}

var baseDictionary = sync.OnceValue(func() *Dictionary {
	d, err := NewDictionary(Definitions{})
	if err != nil {
		panic(err)
	}
	return d
})

// NewDictionary returns the packages of H.248.1 Annex E, with more definitions.
func NewDictionary(more Definitions) (*Dictionary, error) {
	for _, p := range more.Packages {
		// H.248 numbers from 1, so a 0 is an ID that was left out.
		if p.ID == 0 {
			return nil, fmt.Errorf("package %q has no ID", p.Name)
		}
		if name := unnumbered(slices.Concat(p.Properties, p.Events, p.Signals, p.Statistics)); name != "" {
			return nil, fmt.Errorf("package %q: %s has no ID", p.Name, name)
		}
	}
	all := slices.DeleteFunc(basePackages(), func(base Package) bool { return givesWayTo(base, more.Packages) })
	all = append(all, more.Packages...)
	d := &Dictionary{terminations: map[string]numericID{}, terminationNames: map[numericID]megaco.TerminationID{}}
	for i := range all {
		if err := d.addPackage(&all[i], all); err != nil {
			return nil, fmt.Errorf("package %q: %w", all[i].Name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(more.DigitMaps)) {
		if err := d.digitMaps.add(&entry{name: kit.Lower(name), id: uint32(more.DigitMaps[name])}); err != nil {
			return nil, fmt.Errorf("digit maps: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(more.Terminations)) {
		id, ok := parseNumericID("0x" + strings.TrimPrefix(kit.Lower(more.Terminations[name]), "0x"))
		if !ok {
			return nil, fmt.Errorf("termination %s: %q is not 1 to 8 octets in hex, such as 0x20000001", name, more.Terminations[name])
		}
		if other, taken := d.terminationNames[id]; taken {
			return nil, fmt.Errorf("terminations %s and %s have the same ID", other, name)
		}
		d.terminations[kit.Lower(string(name))], d.terminationNames[id] = id, name
	}
	return d, nil
}

// unnumbered returns the name of an item or parameter whose ID is 0, or "".
func unnumbered(items []Item) string {
	for _, item := range items {
		if item.ID == 0 {
			return item.Name
		}
		if name := unnumbered(item.Parameters); name != "" {
			return name
		}
	}
	return ""
}

func findPackage(all []Package, name string) *Package {
	if i := slices.IndexFunc(all, func(p Package) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return &all[i]
	}
	return nil
}

func (d *Dictionary) addPackage(p *Package, all []Package) error {
	if err := checkName(p.Name); err != nil {
		return err
	}
	if err := d.packages.add(&entry{name: kit.Lower(p.Name), id: uint32(p.ID)}); err != nil {
		return err
	}
	for from, steps := p, 0; ; steps++ {
		for k, items := range [kinds][]Item{from.Properties, from.Events, from.Signals, from.Statistics} {
			for _, item := range items {
				e, err := newEntry(item, kind(k) == property || kind(k) == statistic)
				if err == nil {
					e.name, e.id = kit.Lower(p.Name)+"/"+e.name, uint32(p.ID)<<16|e.id
					if from != p && d.items[k].byName[e.name] != nil {
						continue // defined again by the package that extends it
					}
					err = d.items[k].add(e)
				}
				if err != nil {
					return fmt.Errorf("%s %q: %w", kind(k), item.Name, err)
				}
			}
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

func checkName(name string) error {
	if !kit.IsWord(name) || !kit.IsLetter(name[0]) || strings.ContainsAny(name, "/*") {
		return fmt.Errorf("the name %q is not a letter and then letters, digits and underscores", name)
	}
	return nil
}

func newEntry(item Item, typed bool) (*entry, error) {
	if typed && !slices.Contains(types, item.Type) {
		return nil, fmt.Errorf("its type is %q, and must be one of %q", item.Type, types)
	}
	e := &entry{name: kit.Lower(item.Name), id: uint32(item.ID), typ: item.Type}
	if len(item.Values) > 0 {
		e.numbers, e.words = map[string]int64{}, map[int64]megaco.Value{}
	}
	for _, word := range slices.Sorted(maps.Keys(item.Values)) {
		e.numbers[kit.Lower(word)], e.words[item.Values[word]] = item.Values[word], megaco.Value(kit.Lower(word))
	}
	var parameters index[uint16]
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

package binary

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

const anyItem = 0xffff // "*", as a package or an item

func undefined(what, name, remedy string) {
	kit.Abortf("the %s %s has %w: %s", what, name, ErrUndefined, remedy)
}

// parseNumber reads the numeric form of a name.
func parseNumber(s string) (uint16, bool) {
	if len(s) != 6 || s[0] != '0' || s[1]|0x20 != 'x' {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:], 16, 16)
	return uint16(n), err == nil
}

func (d *decoder) numberName(id h248.ShortName) string { return d.memory.Hex("0x", id[:], "") }

func shortName(n uint16) h248.ShortName { return h248.ShortName{byte(n >> 8), byte(n)} }

func number(name h248.ShortName) uint16 { return binary.BigEndian.Uint16(name[:]) }

// itemID returns the octets of package/item, and its entry, which is a bare one
// for a wildcard or a numeric form.
func (d *Dictionary) itemID(k kind, name string) (id h248.ItemName, e *entry) {
	e = d.items[k].find(name)
	if e == nil {
		pkg, item, _ := strings.Cut(name, "/")
		p, knownPackage := d.packageNumber(pkg)
		n, knownItem := parseNumber(item)
		switch {
		case !knownPackage:
			undefined(k.String(), name, "define the package "+pkg+" in a dictionary")
		case item == "*":
			n = anyItem
		case !knownItem:
			undefined(k.String(), name, "define it in a dictionary, in the package "+pkg)
		}
		e = &entry{name: name, id: uint32(p)<<16 | uint32(n)}
	}
	binary.BigEndian.PutUint32(id[:], e.id)
	return id, e
}

// item is the reverse of itemID.
func (d *decoder) item(k kind, id h248.ItemName) *entry {
	if e := d.dictionary.items[k].byID[binary.BigEndian.Uint32(id[:])]; e != nil {
		return e
	}
	item := "*"
	if n := h248.ShortName(id[2:]); number(n) != anyItem {
		item = d.numberName(n)
	}
	return d.bareEntry(d.memory.Join(d.packageName(h248.ShortName(id[:2])), "/", item))
}

// bareEntry stands for a name that the dictionary lacks.
func (d *decoder) bareEntry(name string) *entry {
	e := kit.New[entry](&d.memory)
	e.name = name
	return e
}

func (d *Dictionary) packageNumber(name string) (uint16, bool) {
	if e := d.packages.find(name); e != nil {
		return uint16(e.id), true
	}
	if name == "*" {
		return anyItem, true
	}
	return parseNumber(name)
}

func (d *decoder) packageName(id h248.ShortName) string {
	if e := d.dictionary.packages.byID[number(id)]; e != nil {
		return e.name
	}
	if number(id) == anyItem {
		return "*"
	}
	return d.numberName(id)
}

// parameterNamed returns a parameter of the event or signal e.
func (e *entry) parameterNamed(name string) *entry {
	for _, p := range e.parameters {
		if len(p.name) == len(name) && strings.EqualFold(p.name, name) {
			return p
		}
	}
	n, ok := parseNumber(name)
	if !ok {
		undefined("parameter", name, "define it in a dictionary, for "+e.name)
	}
	return &entry{name: name, id: uint32(n)}
}

func (d *decoder) parameterOf(e *entry, id h248.ShortName) *entry {
	for _, p := range e.parameters {
		if p.id == uint32(number(id)) {
			return p
		}
	}
	return d.bareEntry(d.numberName(id))
}

const dialplan = "dialplan" // and then a digit for each octet

func (d *Dictionary) digitMapID(name string) h248.ShortName {
	if e := d.digitMaps.find(name); e != nil {
		return shortName(uint16(e.id))
	}
	if digits, ok := strings.CutPrefix(kit.Lower(name), dialplan); ok && len(digits) == 2 && kit.IsDigits(digits) {
		return h248.ShortName{digits[0] - '0', digits[1] - '0'}
	}
	n, ok := parseNumber(name)
	if !ok {
		undefined("digit map", name, "give it a number under digitMaps in a dictionary, or name it as dialplan07 or 0x0007")
	}
	return shortName(n)
}

func (d *decoder) digitMapName(id h248.ShortName) string {
	if e := d.dictionary.digitMaps.byID[number(id)]; e != nil {
		return e.name
	}
	if id[0] > 9 || id[1] > 9 {
		return d.numberName(id)
	}
	return d.memory.Keep(append(append(make([]byte, 0, 10), dialplan...), '0'+id[0], '0'+id[1]))
}

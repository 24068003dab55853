package binary

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// In binary, a package, a parameter or a digit map is named by two octets (h248.ShortName). An item
// of a package is named by four (h248.ItemName): two for the package, and two for the item. For
// example, the event al/of is 00 09 00 05. This file converts between those and the names of text.

// anyItem is the number of the wildcard "*", as a package or as an item.
const anyItem = 0xffff

// abortUndefined aborts with an error that wraps ErrUndefined, and says what the user can do about it.
func abortUndefined(what, name, remedy string) {
	kit.Abortf("the %s %s has %w: %s", what, name, ErrUndefined, remedy)
}

// parseNumber parses the numeric form of a name, such as 0x0009.
func parseNumber(s string) (uint16, bool) {
	if len(s) != len("0x0000") || s[0] != '0' || s[1]|kit.CaseBit != 'x' {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:], 16, 16)
	return uint16(n), err == nil
}

// numericName returns the numeric form of a name, such as 0x0009.
func (d *decoder) numericName(id h248.ShortName) string { return d.memory.Hex("0x", id[:], "") }

// shortName returns the two octets of a number that names a package, a parameter or a digit map.
func shortName(n uint16) h248.ShortName { return h248.ShortName{byte(n >> 8), byte(n)} }

// number is the reverse of shortName.
func number(name h248.ShortName) uint16 { return binary.BigEndian.Uint16(name[:]) }

// itemID returns the four octets for a name of the form package/item, and its entry. If the name has a
// wildcard or a numeric form, the entry has only that name and the ID.
func (d *Dictionary) itemID(k kind, name string) (id h248.ItemName, e *entry) {
	e = d.items[k].find(name)
	if e == nil {
		// The package may still be known, with an item that is "*" or a numeric form.
		pkg, item, _ := strings.Cut(name, "/")
		p, knownPackage := d.packageNumber(pkg)
		n, knownItem := parseNumber(item)
		switch {
		case !knownPackage:
			abortUndefined(k.String(), name, "define the package "+pkg+" in a dictionary")
		case item == "*":
			n = anyItem
		case !knownItem:
			abortUndefined(k.String(), name, "define it in a dictionary, in the package "+pkg)
		}
		e = &entry{name: name, id: uint32(p)<<16 | uint32(n)}
	}
	binary.BigEndian.PutUint32(id[:], e.id)
	return id, e
}

// item returns the entry for the four octets that name an item of a package. If the dictionary has
// none, it returns a placeholder. It is the reverse of Dictionary.itemID.
func (d *decoder) item(k kind, id h248.ItemName) *entry {
	if e := d.dictionary.items[k].byID[binary.BigEndian.Uint32(id[:])]; e != nil {
		return e
	}
	item := "*"
	if n := h248.ShortName(id[2:]); number(n) != anyItem {
		item = d.numericName(n)
	}
	return d.placeholder(d.memory.Join(d.packageName(h248.ShortName(id[:2])), "/", item))
}

// placeholder returns an entry that has only a name, for something that is not in the dictionary.
func (d *decoder) placeholder(name string) *entry {
	e := kit.New[entry](&d.memory)
	e.name = name
	return e
}

// packageNumber returns the ID of a package. The name may also be "*" or a numeric form.
func (d *Dictionary) packageNumber(name string) (uint16, bool) {
	if e := d.packages.find(name); e != nil {
		return uint16(e.id), true
	}
	if name == "*" {
		return anyItem, true
	}
	return parseNumber(name)
}

// packageName returns the name of a package: the dictionary's, or "*", or the numeric form.
func (d *decoder) packageName(id h248.ShortName) string {
	if e := d.dictionary.packages.byID[number(id)]; e != nil {
		return e.name
	}
	if number(id) == anyItem {
		return "*"
	}
	return d.numericName(id)
}

// parameterNamed returns a parameter of the event or signal e. For a numeric form it returns an entry without a type.
func (e *entry) parameterNamed(name string) *entry {
	for _, p := range e.parameters {
		if len(p.name) == len(name) && strings.EqualFold(p.name, name) {
			return p
		}
	}
	n, ok := parseNumber(name)
	if !ok {
		abortUndefined("parameter", name, "define it in a dictionary, for "+e.name)
	}
	return &entry{name: name, id: uint32(n)}
}

// parameterOf returns the parameter of the event or signal e that has this ID, or else a placeholder.
func (d *decoder) parameterOf(e *entry, id h248.ShortName) *entry {
	for _, p := range e.parameters {
		if p.id == uint32(number(id)) {
			return p
		}
	}
	return d.placeholder(d.numericName(id))
}

// dialplan begins OTP's name for a digit map. One decimal digit for each of the two octets follows.
const dialplan = "dialplan"

// digitMapID returns the two octets for the name of a digit map. The name is in the dictionary, or is
// like dialplan07, or is a numeric form.
func (d *Dictionary) digitMapID(name string) h248.ShortName {
	if e := d.digitMaps.find(name); e != nil {
		return shortName(uint16(e.id))
	}
	if digits, ok := strings.CutPrefix(kit.Lower(name), dialplan); ok && len(digits) == 2 && kit.IsDigits(digits) {
		return h248.ShortName{digits[0] - '0', digits[1] - '0'}
	}
	n, ok := parseNumber(name)
	if !ok {
		abortUndefined("digit map", name, "give it a number under digitMaps in a dictionary, or name it as dialplan07 or 0x0007")
	}
	return shortName(n)
}

// digitMapName is the reverse of Dictionary.digitMapID.
func (d *decoder) digitMapName(id h248.ShortName) string {
	if e := d.dictionary.digitMaps.byID[number(id)]; e != nil {
		return e.name
	}
	if id[0] > 9 || id[1] > 9 { // an octet is not one decimal digit
		return d.numericName(id)
	}
	name := make([]byte, 0, len(dialplan)+len(id))
	name = append(name, dialplan...)
	name = append(name, '0'+id[0], '0'+id[1])
	return d.memory.CopyBytes(name)
}

package interpret

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// describe returns the text that an explanation shows for the value of a field.
// It leaves out the fields within the value, which have their own lines.
func describe(name string, v *schema.Value) string {
	t := v.Type
	switch {
	case !v.Present(), t.Kind.IsRecord(), t.Kind == schema.Open && v.Items() != nil:
		return ""
	case t.Kind == schema.Choice && v.N() < 0:
		return "an unknown alternative"
	case t.Kind == schema.Choice:
		return ""
	case t.Kind.IsList():
		return fmt.Sprintf("(%d)", len(v.Items()))
	case t.Kind == schema.Enumerated && !t.Enum.Knows(v.N()):
		return "an unknown item, " + t.Enum.Name(v.N())
	case t.Kind == schema.Enumerated:
		return t.Enum.Name(v.N())
	case t.Kind == schema.BitString:
		return fmt.Sprintf("%s (%d bits)%s", shortHex(v.Data()), v.N(), namesOf(v))
	case t.IsHexInJSON():
		return shortHex(v.Data()) + readableOctets(name, v)
	}

	js, err := MarshalJSON(v)
	if err != nil {
		return err.Error()
	}
	return string(js) + namesOf(v)
}

// shortHex returns data in hex. Of a long string it gives only the start, and the size.
func shortHex(data string) string {
	const maxOctets = 64
	if len(data) > maxOctets {
		return fmt.Sprintf("%x... (%d octets)", data[:maxOctets], len(data))
	}
	return hex.EncodeToString([]byte(data))
}

// namesOf returns, in parentheses, the specification's name for a number, or its names
// for the bits that are set. It returns "" if there are none.
func namesOf(v *schema.Value) string {
	t := v.Type

	// A key, such as an IE's id, is named by the value reference in its row of the table.
	if t.Table != nil && t.Table.Keys == nil {
		for _, row := range t.Table.Rows {
			if ref := row.Object.Refs[t.Column]; ref != "" && v.Equal(row.Value) {
				return " (" + ref + ")"
			}
		}
	}

	var names []string
	for _, named := range t.Named {
		number := named.Value.Int()
		bit, _ := number.Int64()
		isNumber := t.Kind == schema.Integer && number == v.Int()
		isSetBit := t.Kind == schema.BitString && bitsOf(v).At(int(bit))
		if isNumber || isSetBit {
			names = append(names, named.Name)
		}
	}
	if names == nil {
		return ""
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// readableOctets returns a string as digits or as quoted text, or "" if it seems to be neither.
func readableOctets(name string, v *schema.Value) string {
	if digits := packedDigits(name, v); digits != "" {
		return " (" + digits + ")"
	}

	// A shorter string is too often printable by chance.
	const minText, maxText = 4, 199
	data := v.Data()
	isUnprintable := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsPrint(r) }
	if len(data) < minText || len(data) > maxText || strings.ContainsFunc(data, isUnprintable) {
		return ""
	}
	return " " + strconv.Quote(data)
}

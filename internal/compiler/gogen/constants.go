package gogen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A constant is a value assignment that Go can express as a constant.
type constant struct {
	schema.Constant
	literal string
	goName  string
}

// valueConstants returns the value assignments that Go can express as constants.
// Modules often repeat each other's bounds, so it keeps only one of those with the same name and value.
func valueConstants(assignments []schema.Constant) []*constant {
	type definition struct{ name, literal string }
	seen := map[definition]bool{}
	var constants []*constant
	for _, a := range assignments {
		literal := constantLiteral(a.Value)
		key := definition{a.Name.Name, literal}
		if literal != "" && !seen[key] {
			seen[key] = true
			constants = append(constants, &constant{Constant: a, literal: literal})
		}
	}
	return constants
}

// writeValueConstants writes the value assignments as constants. Only the items of an enumeration
// have a type. The rest are untyped, so that a bound can be compared with len, and an id with a
// field of any integer type.
func (g *generator) writeValueConstants(out *code, assignments []schema.Constant) {
	constants := valueConstants(assignments)
	if constants == nil {
		return
	}
	g.nameConstants(constants)

	var block code
	block.p("")
	block.p("// The values that the specification defines.")
	block.p("const (")
	for _, c := range constants {
		literal := c.literal
		if d := g.byType[c.Value.Type.Definition()]; d != nil && d.node.goKind == goEnum {
			literal = d.name + "(" + literal + ")"
		}
		block.p("%s = %s // %s", c.goName, literal, c.Name.Name)
	}
	block.p(")")
	out.text = append(out.text, g.gofmt(block.text)...)
}

// constantLiteral returns v as an untyped constant, or "" if Go has no constant for it.
func constantLiteral(v *schema.Value) string {
	const mostBits = 256 // the precision that the Go specification guarantees for an integer constant
	switch unnamedNode(v.Type).goKind {
	case goBool:
		return strconv.FormatBool(v.N() != 0)
	case goInt, goBig:
		if v.Int().Big().BitLen() < mostBits {
			return v.Int().String()
		}
	case goEnum:
		return strconv.FormatInt(v.N(), 10)
	case goWord:
		return fmt.Sprintf("%#x", v.Bits().Uint64())
	case goReal:
		if f := v.Float(); hasLiteral(f) {
			return strconv.FormatFloat(f, 'e', -1, 64)
		}
	case goText, goOID:
		return strconv.QuoteToASCII(v.Data())
	}
	return ""
}

// nameConstants gives each constant the first spelling that is free and that no other constant
// wants. It runs after all other names are taken, so a constant never displaces a type or one of
// the user's own names.
func (g *generator) nameConstants(constants []*constant) {
	g.names.namespace[rawType] = true
	maps.Copy(g.names.namespace, g.handwritten)
	spellings := []func(schema.Name) string{
		func(n schema.Name) string { return goName(n.Name) },
		func(n schema.Name) string { return hyphenated(n.Name) },
		func(n schema.Name) string { return goName(n.Name) + "_" },
		func(n schema.Name) string { return goName(n.Module) + "_" + goName(n.Name) },
	}
	unnamed := slices.Clone(constants)
	for _, spell := range spellings {
		wanted := map[string]int{}
		for _, c := range unnamed {
			wanted[spell(c.Name)]++
		}
		for _, c := range unnamed {
			if name := spell(c.Name); wanted[name] == 1 && !g.names.namespace[name] {
				c.goName = g.names.claim(name)
			}
		}
		unnamed = slices.DeleteFunc(unnamed, func(c *constant) bool { return c.goName != "" })
	}
	for _, c := range unnamed {
		c.goName = g.names.claim(hyphenated(c.Module) + "_" + hyphenated(c.Name.Name))
	}
}

package gogen

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A constant is a value assignment that Go can have as one.
type constant struct {
	schema.Constant
	literal string
	goName  string
}

// writeValueConstants writes the value assignments. All but items of an enumeration
// are untyped, so that a bound compares with len, and an id with a field of any type.
func (g *generator) writeValueConstants(out *code, assignments []schema.Constant) {
	var constants []*constant
	given := map[[2]string]bool{}
	for _, a := range assignments {
		c := &constant{Constant: a, literal: constantLiteral(a.Value)}
		// Modules often repeat each other's bounds.
		if key := [2]string{a.Name.Name, c.literal}; c.literal != "" && !given[key] {
			given[key] = true
			constants = append(constants, c)
		}
	}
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
	out.text = append(out.text, g.tidy(block.text)...)
}

// constantLiteral returns v as an untyped constant, or nothing if Go has none of its kind.
func constantLiteral(v *schema.Value) string {
	const mostBits = 256 // that every Go compiler must allow in a constant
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
		if f := v.Float(); !math.IsInf(f, 0) && !math.IsNaN(f) && (f != 0 || !math.Signbit(f)) {
			return strconv.FormatFloat(f, 'e', -1, 64)
		}
	case goText, goOID:
		return strconv.QuoteToASCII(v.Data())
	}
	return ""
}

// nameConstants gives each the first spelling that is free, and that no other constant wants.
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

package payload

import (
	"slices"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// A catalog holds the table and the user's paths, in terms of the loaded specifications.
// Once messages are being read, its answers do not change, and it is safe for concurrent use.
type catalog struct {
	specs    *schema.Schema
	isNested bool // whether the table applies
	opens    []resolvedOpen
	only     map[*schema.Type]bool // if not nil, the table applies only to strings of these types

	places   map[*schema.Type]*content  // the strings of the table that may hold a loaded type
	payloads map[name]interpret.Payload // how to open each type of the table that is loaded

	hasServiceModel bool // whether any E2 service model is loaded

	mayHold sync.Map // caches MayHold; the keys are *schema.Type
}

func newCatalog(specs *schema.Schema, isNested bool) *catalog {
	c := &catalog{
		specs:    specs,
		isNested: isNested,
		places:   map[*schema.Type]*content{},
		payloads: map[name]interpret.Payload{},
	}
	defined := definitionsOf(specs)
	for place, content := range table {
		for _, typeName := range content.types {
			t := defined[typeName]
			if t == nil || specs.Supports(t) != nil {
				continue
			}
			c.payloads[typeName] = interpret.Payload{Type: t, Name: t.Module + "." + t.Name, Rule: usualRule(t)}
			c.hasServiceModel = c.hasServiceModel || typeName.standard == e2sm
		}
		if !slices.ContainsFunc(content.types, c.has) {
			continue
		}
		for _, t := range defined.stringsAt(place) {
			c.places[t] = content
		}
	}
	return c
}

// has reports whether a type of the table is loaded.
func (c *catalog) has(typeName name) bool {
	return c.payloads[typeName].Type != nil
}

func (c *catalog) opensAnything() bool {
	return len(c.opens) > 0 || len(c.only) > 0 || c.isNested && len(c.places) > 0
}

// MayHold reports whether a value of t may have a payload or a CONTAINING string in it.
func (c *catalog) MayHold(t *schema.Type) bool {
	answer, isKnown := c.mayHold.Load(t)
	if !isKnown {
		answer = slices.ContainsFunc(valuepath.TypesWithin(t), func(t *schema.Type) bool {
			return interpret.CanOpen(t) && (t.Contains != nil || len(c.opened(t)) > 0)
		})
		c.mayHold.Store(t, answer)
	}
	return answer.(bool)
}

// contentOf returns the table's entry for the string type t, or for a type that t is defined as. It may be nil.
func (c *catalog) contentOf(t *schema.Type) *content {
	for ; t != nil; t = t.Base {
		if content := c.places[t]; content != nil {
			return content
		}
	}
	return nil
}

// definitions indexes the loaded types by standard and name.
type definitions map[name]*schema.Type

func definitionsOf(specs *schema.Schema) definitions {
	defined := definitions{}
	for _, t := range specs.Types {
		if end := strings.IndexByte(t.Module, '-'); end > 0 {
			defined[name{standard(t.Module[:end+1]), t.Name}] = t
		}
	}
	return defined
}

// stringsAt returns the types of the strings in a place.
func (d definitions) stringsAt(place name) (types []*schema.Type) {
	typeName, memberName, isMember := strings.Cut(place.name, ".")
	switch t := d[name{place.standard, typeName}]; {
	case strings.HasPrefix(place.name, "id-"):
		types = d.valuesOfIE(place)
	case t != nil && !isMember:
		types = append(types, t)
	case t != nil && t.Field(memberName) != nil:
		types = append(types, t.Field(memberName).Type)
	}
	return slices.DeleteFunc(types, func(t *schema.Type) bool { return t == nil || t.Kind != schema.OctetString })
}

// valuesOfIE returns the type that an IE has in each message of its standard.
func (d definitions) valuesOfIE(id name) (types []*schema.Type) {
	for message, t := range d {
		if message.standard != id.standard || !isMessage(t) || t.Fields[0].Type.IEField() == nil {
			continue
		}
		fields := t.Fields[0].Type.IEField().Fields
		for _, row := range fields[ieValue].Type.Table.Rows {
			if row.Object.Refs[fields[ieID].Type.Column] == id.name {
				types = append(types, row.Type)
			}
		}
	}
	return types
}

package payload

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// An Open is one --open flag. It says that the strings at a path hold a type.
type Open struct {
	Path, Type string
	Rule       asn1.Rule // 0 means the usual rule of the type's standard, or else the rule around the string
}

// ParseOpen reads PATH=TYPE or PATH=TYPE:RULE.
func ParseOpen(text string) (Open, error) {
	at := strings.LastIndexByte(text, '=') // the last, because a search in the path has one too
	typeName, ruleName, hasRule := strings.Cut(text[at+1:], ":")
	if at < 0 || typeName == "" || strings.Contains(typeName, "]") {
		return Open{}, errors.New("expected PATH=TYPE, or PATH=TYPE:RULE")
	}
	o := Open{Path: strings.TrimSpace(text[:at]), Type: strings.TrimSpace(typeName)}
	var err error
	if hasRule {
		o.Rule, err = asn1.ParseRule(ruleName)
	}
	return o, err
}

func (o Open) String() string {
	return o.Path + "=" + o.Type
}

// A resolvedOpen is an Open that has been checked against the specifications.
type resolvedOpen struct {
	path    valuepath.Path
	ends    map[*schema.Type]bool // the types of the strings that the path may end at
	through []*schema.Type        // the types of the strings that it may pass through
	payload interpret.Payload
}

// Open makes the session open the strings at the given paths, in messages of the given types.
// It must be called before the first message.
//
// One path may pass through the payload of another, and they may come in any order.
// So the paths that fail are tried again, for as long as some other path succeeds.
func (s *Session) Open(opens []Open, messages []*schema.Type) error {
	for len(opens) > 0 {
		var waiting []Open
		var firstErr error
		for _, o := range opens {
			err := s.add(o, messages)
			if err != nil {
				waiting = append(waiting, o)
				firstErr = cmp.Or(firstErr, fmt.Errorf("--open %v: %w", o, err))
			}
		}
		if len(waiting) == len(opens) {
			return firstErr
		}
		opens = waiting
	}
	return nil
}

// add resolves one Open, and adds it to the catalog.
func (c *catalog) add(o Open, messages []*schema.Type) error {
	t, err := c.Lookup(o.Type)
	if err != nil {
		return err
	}
	resolved, err := c.Resolver().FromMessage(valuepath.Parse(o.Path), messages...)
	if err != nil {
		return err
	}
	resolved.ThroughLists()
	added := resolvedOpen{path: resolved.Path, through: resolved.Strings, ends: map[*schema.Type]bool{}}
	for _, end := range resolved.Ends() {
		if interpret.CanOpen(end) {
			added.ends[end] = true
		}
	}
	if len(added.ends) == 0 {
		return fmt.Errorf("the path leads to %s, and not to an OCTET STRING or a BIT STRING", resolved.DescribeEnds())
	}

	added.payload = interpret.Payload{Type: t, Name: t.Module + "." + t.Name, Rule: cmp.Or(o.Rule, usualRule(t))}
	if schema.NamesInstance(o.Type) {
		added.payload.Name = o.Type
	}
	c.opens = append(c.opens, added)
	return nil
}

// Restrict makes the session open only the user's strings, and strings of the given types.
// Those may be CONTAINING strings too. It must be called before the first message.
func (s *Session) Restrict(types []*schema.Type) {
	for _, o := range s.opens {
		types = slices.Concat(types, o.through)
	}
	s.only = map[*schema.Type]bool{}
	for _, t := range types {
		s.only[t] = true
	}
	s.isNested = len(s.only) > 0
}

// Lookup returns the type that a user or an opened payload names.
func (c *catalog) Lookup(typeName string) (*schema.Type, error) {
	t, err := c.specs.Lookup(typeName)
	if err != nil {
		return nil, err
	}
	return t, c.specs.Supports(t)
}

// Resolver returns a resolver whose paths may lead into the strings that are opened.
func (c *catalog) Resolver() valuepath.Resolver {
	return valuepath.Resolver{Opened: c.opened}
}

// opened returns the types that a string of type t may be opened as.
func (c *catalog) opened(t *schema.Type) (types []*schema.Type) {
	for _, o := range c.opens {
		if o.ends[t] {
			types = append(types, o.payload.Type)
		}
	}
	if !c.isNested {
		return types
	}
	types = append(types, t.Contains)
	if content := c.contentOf(t); content != nil {
		for _, typeName := range content.types {
			types = append(types, c.payloads[typeName].Type)
		}
	}
	return slices.DeleteFunc(types, func(t *schema.Type) bool { return t == nil })
}

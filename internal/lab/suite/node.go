package suite

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	yamlparser "github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const maxDepth = 256

// A node is a YAML value with its position. A scalar is the text as written:
// nothing here turns 010 into 8, or no into false.
type node struct {
	position
	kind    kind
	text    string
	items   []*node
	members []member
}

type kind string

const (
	empty   kind = "nothing"
	scalar  kind = "a single value"
	list    kind = "a list"
	mapping kind = "names with values"
)

type member struct{ key, value *node }

func positionOf(t *token.Token) position {
	if t == nil || t.Position == nil {
		return position{1, 1}
	}
	return position{t.Position.Line, t.Position.Column}
}

// yamlTree parses text, and returns nil if it is faulty or holds nothing.
func (p *parser) yamlTree(text string) *node {
	tokens := lexer.Tokenize(text)
	if deep := tooDeep(tokens); deep != nil {
		p.errorf(positionOf(deep), "values are nested more than %d deep", maxDepth)
		return nil
	}
	file, err := yamlparser.Parse(tokens, 0)
	if fault, ok := errors.AsType[yaml.Error](err); ok {
		p.errorf(positionOf(fault.GetToken()), "this is not valid YAML: %s", fault.GetMessage())
		return nil
	} else if err != nil {
		p.errorf(position{1, 1}, "this is not valid YAML: %v", err)
		return nil
	}
	var root *node
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); directive || doc.Body == nil {
			continue
		}
		tree := (&converter{p, map[string]*node{}}).convert(doc.Body)
		if root != nil {
			p.errorf(tree.position, "a suite is one YAML document; remove the --- above")
			break
		}
		root = tree
	}
	return root
}

// tooDeep returns a token that is nested past the limit, in brackets or in a
// line of dashes, before the parser spends its stack on it.
func tooDeep(tokens token.Tokens) *token.Token {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > maxDepth {
			return t
		}
	}
	return nil
}

type converter struct {
	*parser
	anchors map[string]*node
}

func (c *converter) convert(from ast.Node) *node {
	if from == nil {
		return &node{position: position{1, 1}, kind: empty}
	}
	n := &node{position: positionOf(from.GetToken()), kind: empty}
	switch from := from.(type) {
	case *ast.NullNode:
		if from.Token.Type == token.NullType {
			n.kind, n.text = scalar, from.Token.Value
		}
	case *ast.TagNode:
		return c.convert(from.Value)
	case *ast.AnchorNode:
		n = c.convert(from.Value)
		c.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if target := c.anchors[name]; target != nil {
			return target
		}
		c.errorf(n.position, "no anchor &%s comes before this", name)
	case *ast.LiteralNode:
		n.kind, n.text = scalar, from.Value.Value
	case *ast.SequenceNode:
		n.kind = list
		for _, item := range from.Values {
			n.items = append(n.items, c.convert(item))
		}
	case *ast.MappingNode:
		n.kind, n.members = mapping, c.members(from.Values)
		if !from.IsFlowStyle && len(from.Values) > 0 {
			n.position = positionOf(from.Values[0].Key.GetToken())
		}
	case ast.ScalarNode:
		n.kind, n.text = scalar, from.GetToken().Value
	default:
		c.errorf(n.position, "a suite has no use for this YAML construct")
	}
	return n
}

// members converts a mapping's entries, with those that << brings in last.
func (c *converter) members(entries []*ast.MappingValueNode) []member {
	var own, merged []member
	for _, entry := range entries {
		value := c.convert(entry.Value)
		if !entry.Key.IsMergeKey() {
			own = append(own, member{c.convert(entry.Key), value})
			continue
		}
		for _, source := range append([]*node{value}, value.items...) {
			merged = append(merged, source.members...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(own, merged...), func(m member) bool {
		repeated := seen[m.key.text]
		seen[m.key.text] = true
		return repeated
	})
}

// is reports whether n is there and of the kind that its place needs.
func (p *parser) is(n *node, want kind, what string) bool {
	if n != nil && n.kind != want {
		hint := ""
		if n.kind == mapping && len(n.members) == 1 && n.members[0].value.kind == empty {
			hint = `; a placeholder on its own needs quotes, as in "{` + n.members[0].key.text + `}"`
		}
		p.errorf(n.position, "%s should be %s, and is %s%s", what, want, n.kind, hint)
	}
	return n != nil && n.kind == want
}

// scalar returns n's text, or "" if it is missing or is no scalar.
func (p *parser) scalar(n *node, what string) string {
	if !p.is(n, scalar, what) {
		return ""
	}
	return n.text
}

// remark returns a text that may as well be left empty.
func (p *parser) remark(n *node, what string) string {
	if n != nil && n.kind == empty {
		return ""
	}
	return strings.TrimSpace(p.scalar(n, what))
}

// scalars returns the items of a list of scalars. A scalar is a list of one.
func (p *parser) scalars(n *node, what string) []*node {
	if n != nil && n.kind == scalar {
		return []*node{n}
	}
	if !p.is(n, list, what) {
		return nil
	}
	if len(n.items) == 0 {
		p.errorf(n.position, "%s is an empty list", what)
	}
	return slices.DeleteFunc(slices.Clone(n.items), func(item *node) bool {
		return !p.is(item, scalar, "each item of "+what)
	})
}

// entries returns the members of a mapping whose names are the user's own.
func (p *parser) entries(n *node, what string) []member {
	if n == nil || n.kind == empty || !p.is(n, mapping, what) {
		return nil
	}
	return n.members
}

// fields returns the members of a mapping by name, in any letter case, and
// reports those that are not among the keys.
func (p *parser) fields(n *node, what string, keys ...string) map[string]*node {
	fields := map[string]*node{}
	for _, m := range p.entries(n, what) {
		switch key := strings.ToLower(m.key.text); {
		case !slices.Contains(keys, key):
			p.errorf(m.key.position, "unknown key %q; %s has %s", m.key.text, what, strings.Join(keys, ", "))
		case fields[key] != nil:
			p.errorf(m.key.position, "%s is given twice", key)
		default:
			fields[key] = m.value
		}
	}
	return fields
}

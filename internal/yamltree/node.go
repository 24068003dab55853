package yamltree

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	yamlparser "github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const maxDepth = 256

// A Node is a YAML value with its position. A scalar is the text as written:
// nothing here turns 010 into 8, or no into false.
type Node struct {
	Position
	Kind    Kind
	Text    string   // of a Scalar
	Quoted  bool     // whether quotes, a block or !!str mark the Scalar as text
	Items   []*Node  // of a List
	Members []Member // of a Mapping
}

// A Kind says what a node is, in the words that errors use.
type Kind string

// The kinds.
const (
	Empty   Kind = "nothing"
	Scalar  Kind = "a single value"
	List    Kind = "a list"
	Mapping Kind = "names with values"
)

// A Member is one entry of a mapping.
type Member struct{ Key, Value *Node }

func positionOf(t *token.Token) Position {
	if t == nil || t.Position == nil {
		return Top
	}
	return Position{t.Position.Line, t.Position.Column}
}

// Within [ ] or { }, YAML would read the braces of ${name} as a mapping. Users could add
// quotes, but those would make text of a value that stands for a number. So while the parser
// runs, these braces are replaced with two characters that Unicode reserves for internal
// use. One character stands for one, so no column moves.
var (
	placeholder = regexp.MustCompile(`\$\{[\pL\d_.-]+\}`)
	hideBraces  = strings.NewReplacer("{", "\ufdd0", "}", "\ufdd1").Replace
	showBraces  = strings.NewReplacer("\ufdd0", "{", "\ufdd1", "}").Replace
)

// Parse returns the tree of a text. It returns nil if the text is not YAML, or has no value.
//
// The keys are those that the top level may have. They serve to recognise a title on the first line.
func (r *Reader) Parse(text string, keys ...string) *Node {
	text = withoutTitle(text, keys)
	text = placeholder.ReplaceAllStringFunc(text, hideBraces)
	tokens := lexer.Tokenize(text)
	if deep := tooDeep(tokens); deep != nil {
		r.Errorf(positionOf(deep), "values are nested more than %d deep", maxDepth)
		return nil
	}

	file, err := yamlparser.Parse(tokens, 0)
	if yamlErr, ok := errors.AsType[yaml.Error](err); ok {
		r.Errorf(positionOf(yamlErr.GetToken()), "this is not valid YAML: %s", showBraces(yamlErr.GetMessage()))
		return nil
	}
	if err != nil {
		r.Errorf(Top, "this is not valid YAML: %v", err)
		return nil
	}

	var root *Node
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); directive || doc.Body == nil {
			continue
		}
		c := &converter{Reader: r, anchors: map[string]*Node{}}
		tree := c.convert(doc.Body)
		if root != nil {
			r.Errorf(tree.Position, "%s is one YAML document; remove the --- above", r.what)
			break
		}
		root = tree
	}
	return root
}

// tooDeep returns the first token that is nested past the limit, or nil. This protects the
// parser's stack. It counts brackets and runs such as "- - -", which take only a byte
// or two for each level.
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

// A converter turns one document of the YAML library into nodes.
type converter struct {
	*Reader
	anchors map[string]*Node
}

// convert never returns nil. An alias gives the very node of its anchor, and not a copy.
func (c *converter) convert(from ast.Node) *Node {
	if from == nil {
		return &Node{Position: Top, Kind: Empty}
	}
	n := &Node{Position: positionOf(from.GetToken()), Kind: Empty}
	switch from := from.(type) {
	case *ast.NullNode:
		if from.Token.Type == token.NullType { // the user wrote null or ~, and did not just omit the value
			n.Kind = Scalar
			n.Text = from.Token.Value
		}
	case *ast.TagNode:
		tagged := *c.convert(from.Value)
		tagged.Quoted = tagged.Quoted || from.Start.Value == "!!str"
		return &tagged
	case *ast.AnchorNode:
		n = c.convert(from.Value)
		c.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		name := from.Value.GetToken().Value
		if target := c.anchors[name]; target != nil {
			return target
		}
		c.Errorf(n.Position, "no anchor &%s comes before this", name)
	case *ast.LiteralNode:
		n.Kind = Scalar
		n.Text = from.Value.Value
		n.Quoted = true
	case *ast.SequenceNode:
		n.Kind = List
		for _, item := range from.Values {
			n.Items = append(n.Items, c.convert(item))
		}
	case *ast.MappingNode:
		n.Kind = Mapping
		n.Members = c.members(from.Values)
		if !from.IsFlowStyle && len(from.Values) > 0 { // the library's position is that of the first colon
			n.Position = positionOf(from.Values[0].Key.GetToken())
		}
	case ast.ScalarNode:
		n.Kind = Scalar
		n.Text = from.GetToken().Value
		n.Quoted = from.GetToken().Indicator == token.QuotedScalarIndicator
	default:
		c.Errorf(n.Position, "%s has no use for this YAML construct", c.what)
	}
	n.Text = showBraces(n.Text)
	return n
}

// members converts a mapping's entries. Those that the merge key << brings in come last.
// Of members with the same key it keeps the first, so the mapping's own ones win.
func (c *converter) members(entries []*ast.MappingValueNode) []Member {
	var own, merged []Member
	for _, entry := range entries {
		value := c.convert(entry.Value)
		if !entry.Key.IsMergeKey() {
			own = append(own, Member{c.convert(entry.Key), value})
			continue
		}
		for _, source := range append([]*Node{value}, value.Items...) { // one mapping, or a list of them
			merged = append(merged, source.Members...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(own, merged...), func(m Member) bool {
		repeated := seen[m.Key.Text]
		seen[m.Key.Text] = true
		return repeated
	})
}

package check

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// alphabetOfType returns the characters that a string type allows.
func alphabetOfType(t *schema.Type) schema.Alphabet {
	if t.Alphabet != nil {
		return t.Alphabet
	}
	return t.Charset.Alphabet()
}

// characters resolves the inside of FROM (X.680 51.7). A nil element is the ALL of
// ALL EXCEPT. After an error it returns all characters, so that no further error follows.
func (c *checker) characters(s scope, t *schema.Type, e *syntax.Element) schema.Alphabet {
	all := schema.Alphabet(t.Charset.Alphabet())
	if e == nil {
		return all
	}

	switch e.Form {
	case syntax.Union:
		return c.combineCharacters(s, t, e.Operands, schema.Alphabet.Union)
	case syntax.Intersection:
		return c.combineCharacters(s, t, e.Operands, schema.Alphabet.Intersect)
	case syntax.Except:
		return c.combineCharacters(s, t, e.Operands, schema.Alphabet.Except)
	case syntax.Parenthesized, syntax.From:
		return c.characters(s, t, e.Inner.Root)
	case syntax.Single:
		if v := c.value(s, t, e.Value); v != nil {
			return alphabetOfString(v.Data())
		}
	case syntax.Range:
		first := c.character(s, t, e.Low, all[0])
		last := c.character(s, t, e.High, all[len(all)-1])
		if e.LowOpen {
			first++
		}
		if e.HighOpen {
			last--
		}
		if first <= last {
			return schema.Alphabet{first, last}
		}
		c.errs.Addf(e.Pos, "this range of characters is empty")
	case syntax.Included:
		subtype := c.containedSubtype(s, t, e.Type)
		if alphabet := visibleAlphabet(subtype); alphabet != nil {
			return alphabet
		}
	default:
		c.errs.Addf(e.Pos, "expected characters, or a range of them")
	}
	return all
}

// combineCharacters resolves the operands, and combines them from left to right.
func (c *checker) combineCharacters(
	s scope, t *schema.Type, operands []*syntax.Element, combine func(a, b schema.Alphabet) schema.Alphabet,
) schema.Alphabet {
	set := c.characters(s, t, operands[0])
	for _, operand := range operands[1:] {
		set = combine(set, c.characters(s, t, operand))
	}
	return set
}

// alphabetOfString returns the characters in text. Within FROM, "abc" means any of the three.
func alphabetOfString(text string) schema.Alphabet {
	set := schema.Alphabet{}
	for _, r := range text {
		set = set.Union(schema.Alphabet{r, r})
	}
	return set
}

// character resolves one end of a range of characters. For MIN or MAX, and after an
// error, it returns otherwise.
func (c *checker) character(s scope, t *schema.Type, node *syntax.Value, otherwise rune) rune {
	if node == nil {
		return otherwise
	}
	if v := c.value(s, t, node); v != nil {
		if runes := []rune(v.Data()); len(runes) == 1 {
			return runes[0]
		}
		c.errs.Addf(node.Pos, "a range ends in single characters")
	}
	return otherwise
}

// visibleAlphabet returns the permitted alphabet that PER sees in k, or nil. An intersection
// ignores a part that has none, but a union with such a part has none either.
func visibleAlphabet(k *schema.Constraint) (set schema.Alphabet) {
	if k == nil {
		return nil
	}
	if k.Op != schema.And && k.Op != schema.Or {
		return k.Alphabet
	}
	for _, operand := range k.Operands {
		part := visibleAlphabet(operand)
		switch {
		case part == nil && k.Op == schema.Or:
			return nil
		case part == nil:
		case set == nil:
			set = part
		case k.Op == schema.Or:
			set = set.Union(part)
		default:
			set = set.Intersect(part)
		}
	}
	return set
}

// patternSyntax finds where the regular expressions of X.680 Annex A differ from Go's. It
// also finds escapes and the starts of sets, so that their characters are left alone.
var patternSyntax = regexp.MustCompile(strings.Join([]string{
	`\\.`,           // an escape
	`\[\^?`,         // the start of a set
	`#\d`,           // a repeat count
	`#\(\d*,?\d*\)`, // a repeat count, or a range of them
	`\{\s*\d+\s*,\s*\d+\s*,\s*\d+\s*,\s*\d+\s*\}`, // a character, as {group, plane, row, cell}
	`[$^{}]`, // plain characters in ASN.1, but not in Go
}, "|"))

// pattern resolves PATTERN, which must match the whole string.
func (c *checker) pattern(s scope, t *schema.Type, node *syntax.Value) *schema.Constraint {
	v := c.value(s, t, node)
	if v == nil {
		return nil
	}
	re, err := regexp.Compile(`^(?:` + patternSyntax.ReplaceAllStringFunc(v.Data(), translatePattern) + `)$`)
	if err != nil {
		c.errs.Addf(node.Pos, "this PATTERN is not supported: %v", err)
		return nil
	}
	return &schema.Constraint{Op: schema.Matches, Pattern: re}
}

// translatePattern returns Go's notation for one match of patternSyntax.
func translatePattern(part string) string {
	switch {
	case part[0] == '\\', part[0] == '[':
		return part
	case part[0] == '#':
		return strings.Replace("{"+strings.Trim(part, "#()")+"}", "{,", "{0,", 1)
	case len(part) == 1:
		return `\` + part
	}

	var group, plane, row, cell int
	unspaced := strings.Join(strings.Fields(part), "")
	_, _ = fmt.Sscanf(unspaced, "{%d,%d,%d,%d}", &group, &plane, &row, &cell) // patternSyntax has matched it
	return fmt.Sprintf(`\x{%x}`, group<<24|plane<<16|row<<8|cell)
}

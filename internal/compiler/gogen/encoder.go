package gogen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// An encoder is the part of an encoding function that is the same in every rule.
//
// In the output, e is the writer and v is the value.
type encoder struct {
	*function
}

// newEncoder begins an encoding function. The caller sets its coder.
func (g *generator) newEncoder(self *composite) *encoder {
	e := &encoder{function: g.newFunction(self)}
	e.codec = "e"
	return e
}

// refuse writes a failure for a value that cannot be encoded. The error says what was expected and what was found.
func (e *encoder) refuse(expected, found string) {
	e.fail(fmt.Sprintf("e.Refuse(%q, %q)", expected, found))
}

// checkToEncode writes the tests for the constraints that the encoding does not enforce.
func (e *encoder) checkToEncode(n *node, place string) {
	e.refuseForgotten(n, place)
	for _, check := range n.Checks {
		e.needsGofmt = true
		holds := e.g.condition(check.Constraint, n, place)
		e.failIf("!("+holds+") && !e.Lenient", fmt.Sprintf("e.Breach(%q)", check.Source))
	}
}

// encodeAlternatives writes the type switch of a CHOICE's encoder. The callback each writes one
// alternative. It must call value to write the alternative's value, and must end with a return
// statement.
//
// A CHOICE with no known alternative falls out of the switch. The caller writes the code for that.
func (e *encoder) encodeAlternatives(each func(m *member, value func())) {
	s := e.self
	if len(s.members) > 1 || s.ies == nil {
		e.branch("switch a := v.Alt.(type) {")
		for _, m := range s.members {
			if m.storage == flattened {
				continue
			}
			e.branch("case *" + m.node.goType + ":")
			e.p("if a == nil {")
			e.p("break")
			e.p("}")
			each(m, func() { e.within(m.name, func() { e.value(m.node, "*a") }) })
		}
		e.branch("}")
	}
	if s.ies == nil {
		return
	}
	extensions := s.members[slices.IndexFunc(s.members, func(m *member) bool { return m.storage == flattened })]
	holder := "*v"
	if s.ies.holder == "" {
		e.branch("if v.Alt == nil && v.Unknown_.HasIEs() {")
	} else {
		holder = "x"
		e.p("var x %s", s.ies.holder)
		e.branch("if x.from(v) {")
	}
	each(extensions, func() { e.memberValue(extensions, holder) })
	e.branch("}")
}

// setMask writes code that sets one bit of a variable for each condition that holds. The variable
// must be zero before. Bit 0 belongs to the first condition, or to the last if descending is set.
func (e *encoder) setMask(variable string, conditions []string, descending bool) {
	for i, condition := range conditions {
		if descending {
			i = len(conditions) - 1 - i
		}
		e.p("if %s {", condition)
		e.p("%s |= %#x", variable, uint64(1)<<i)
		e.p("}")
	}
}

// isSent returns the condition that a member of the struct v is encoded. A member that equals its
// DEFAULT is left out, unless keepsDefault is a condition that holds. It may be empty.
func (e *encoder) isSent(m *member, v, keepsDefault string) string {
	switch {
	case m.storage == flattened:
		return e.self.ies.isPresent(v)
	case m.field == nil: // a group, which is absent if all its members are (X.691 19.9)
		var sent []string
		for _, inner := range m.node.composite.members {
			if !inner.isOptional() {
				return m.isSet(v)
			}
			sent = append(sent, e.isSent(inner, m.place(v), keepsDefault))
		}
		return m.isSet(v) + " && " + or(sent)
	case m.field.Default == nil:
		return m.isSet(v)
	}
	differs := "!(" + e.isDefault(m, v) + ")"
	if keepsDefault != "" {
		differs = or([]string{keepsDefault, differs})
	}
	return m.isSet(v) + " && " + differs
}

// ensureUsed calls body, which may or may not use the fields of a variable. Members that take no
// bits have no code, and Go rejects an unused variable. So if body did not use it, ensureUsed
// writes "_ = variable".
func (e *encoder) ensureUsed(variable string, body func()) {
	start := len(e.text)
	body()
	if !regexp.MustCompile(`\b` + variable + `\.`).Match(e.text[start:]) {
		e.p("_ = %s", variable)
	}
}

// anySize allows every length.
var anySize = wire.Size{Max: wire.Unbounded}

// checkSize writes the test that a list's length is within size. A lenient encoder accepts any
// length within sendable.
func (e *encoder) checkSize(count string, size, sendable wire.Size) {
	if condition := rejectCondition(outsideSize(count, size), outsideSize(count, sendable)); condition != "" {
		e.failIf(condition, fmt.Sprintf("e.WrongSize(%s, %s)", count, sizeLiteral(size)))
	}
}

// outsideSize returns conditions, of which one holds if count is outside size.
func outsideSize(count string, size wire.Size) (conditions []string) {
	if size.Min > 0 {
		conditions = append(conditions, fmt.Sprintf("%s < %d", count, size.Min))
	}
	if size.Max != wire.Unbounded {
		conditions = append(conditions, fmt.Sprintf("%s > %d", count, size.Max))
	}
	return conditions
}

// rejectCondition returns the condition on which an encoder rejects a value, or "" if it never
// does.
//
// One of the conditions in outside holds if the value breaks its constraint. One of those in
// unsendable holds if the encoding has no bits for it. A lenient encoder rejects only the second
// kind, so that it can write again what a lenient decoder has read.
func rejectCondition(outside, unsendable []string) string {
	if slices.Equal(outside, unsendable) || outside == nil {
		return strings.Join(outside, " || ")
	}
	return or(outside) + " && " + or(append([]string{"!e.Lenient"}, unsendable...))
}

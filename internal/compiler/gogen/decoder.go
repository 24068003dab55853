package gogen

import "fmt"

// A decoder is the part of a decoding function that is the same in every rule.
//
// In the output, d is the reader, v points to the value, and p is the position in the input.
// The function returns the position after the value, or a negative one after an error.
type decoder struct {
	*function

	coallocs   *coallocPlan
	coalloc    coallocPointer // the coalloc for the value that is decoded next, if it has one
	ownCoalloc coallocPointer // the function's parameter r, if it has one
	newValues  int            // how many of the variables a1, a2, ... have been declared
}

// newDecoder begins a decoding function. The caller sets its coder.
func (g *generator) newDecoder(self *composite, coallocs *coallocPlan) *decoder {
	d := &decoder{function: g.newFunction(self), coallocs: coallocs}
	d.codec = "d"
	return d
}

// decodingCall writes a call of the reader, and the test of the position that it returns. If result
// is not empty, the call returns a value first, which is stored there.
func (d *decoder) decodingCall(result, call string) {
	if result != "" {
		result += ", "
	}
	d.p("%sp = %s", result, call)
	d.failIf("p < 0", "p")
}

// checkDecoded writes the tests for the constraints that the encoding does not enforce, such as a
// union with gaps. The variable named by at has the position where the value began.
func (d *decoder) checkDecoded(n *node, place, at string) {
	for _, check := range n.Checks {
		d.needsGofmt = true
		holds := d.g.condition(check.Constraint, n, place)
		d.failIf(fmt.Sprintf("!(%s) && !d.ToleratesBreach(%s, %q)", holds, at, check.Source), "wire.Failed")
	}
}

// decodeMember writes the decoding of a member of the struct v. It marks the member as present, or
// allocates it.
func (d *decoder) decodeMember(m *member, v string) {
	switch m.storage {
	case inOpt:
		d.p("%s.OK = true", dot(v, m.goName))
	case byPointer:
		d.within(m.name, func() { d.decodeInto(m.node, dot(v, m.goName)) })
		return
	}
	d.memberValue(m, v)
}

// decodeAlternative writes the decoding of an alternative of the CHOICE v.
func (d *decoder) decodeAlternative(m *member, v string) {
	switch {
	case m.storage != flattened:
		d.within(m.name, func() { d.decodeInto(m.node, dot(v, "Alt")) })
	case d.self.ies.holder == "":
		d.memberValue(m, v)
	default:
		d.p("var x %s", d.self.ies.holder)
		d.memberValue(m, "x")
		d.p("x.to(v)")
	}
}

// decodeInto writes the decoding of a new value of n, into the pointer or interface at place.
func (d *decoder) decodeInto(n *node, place string) {
	d.value(n, d.newValue(n, place))
	d.coalloc = coallocPointer{}
}

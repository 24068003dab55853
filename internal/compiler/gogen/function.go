package gogen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// A function is the body of one that is being written. What is the same in
// every rule is written by its methods, and the rest by its coder.
type function struct {
	code
	coder
	g       *generator
	self    *composite
	temps   []string
	path    []string // the members that lead to the value at hand
	list    []string // if that is within element i of a list, the members that lead to the list
	indexed bool
	inLoop  bool // whether the variable i is taken
	attempt *attempt
	labels  int
	untidy  bool // whether gofmt has to see it

	parameters []string // those that serve as temps

	coallocs   *coallocPlan
	coalloc    coallocPointer // for the value at hand, if it has been given one
	ownCoalloc coallocPointer // the function's parameter, if it has one
	merged     int            // how many members of other composites it has taken on
	pointers   int            // how many variables for new values it has
}

// A coder writes what one direction of one rule does its own way.
type coder interface {
	// value writes the decoding or encoding of the value of n at place.
	value(n *node, place string)
	// branch writes a line where control forks or joins.
	branch(line string)
	// refuse writes the failure of an encoder.
	refuse(expected, found string)
}

func (g *generator) newFunction(self *composite) *function {
	return &function{code: code{depth: 1}, g: g, self: self}
}

var tempTypes = map[string]string{
	"w": "uint64", "u": "uint64", "has": "uint64", "n": "int64", "q": "int", "at": "int", "k": "int",
	"data": "[]byte", "s": "string", "bits": "asn1.BitString", "big": "asn1.Int", "real": "float64",
	"oid": "asn1.OID", "ok": "bool", "raw": "asn1.Raw", "due": "int", "head": "uint32", "short": "uint32",
	"m": "uint64", "added": "uint64", "outer": "int", "count": "int", "frame": "wire.Frame", "start": "wire.Cursor", "from": "int", "seen": "bool",
	"begin": "int", "checkpoint": "wire.Checkpoint", "broken": "int",
	"key": "wire.IEKey", "wide": "uint64", "holder": "unsafe.Pointer",
	"elements": "unsafe.Pointer", "coallocs": "unsafe.Pointer",
}

// temp declares a variable, whose name less any digits tells its type.
func (f *function) temp(name string) string {
	if !slices.Contains(f.temps, name) && !slices.Contains(f.parameters, name) {
		f.temps = append(f.temps, name)
	}
	return name
}

// nested returns a variable that no enclosing block is using.
func (f *function) nested(name string) string {
	return f.temp(fmt.Sprint(name, f.depth))
}

// reading writes body, which is to read a member of the struct that a variable points to.
// Go refuses a variable that is never read, and members that take no bits have no code.
func (f *function) reading(variable string, body func()) {
	start := len(f.text)
	body()
	if !regexp.MustCompile(`\b` + variable + `\.`).Match(f.text[start:]) {
		f.p("_ = %s", variable)
	}
}

// finish writes the function under its signature.
func (f *function) finish(out *code, signature string, args ...any) {
	start := len(out.text)
	out.raw("\n" + fmt.Sprintf(signature, args...) + " {\n")
	for _, name := range f.temps {
		out.raw("\tvar " + name + " " + tempTypes[strings.TrimRight(name, "0123456789_")] + "\n")
	}
	out.text = append(append(out.text, f.text...), "}\n"...)
	if f.untidy {
		out.text = append(out.text[:start], f.g.tidy(slices.Clone(out.text[start:]))...)
	}
}

// within writes body for a part of the value at hand.
func (f *function) within(name string, body func()) {
	f.path = append(f.path, name)
	body()
	f.path = f.path[:len(f.path)-1]
}

// where returns the path of the value at hand.
func (f *function) where() string {
	return dotted(f.path)
}

func dotted(path []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(path), func(s string) bool { return s == "" }), ".")
}

func in(by, where, fault string) string {
	if where == "" {
		return fault
	}
	return fmt.Sprintf("%s.In(%q, %s)", by, where, fault)
}

// element writes body for element i of the list at hand.
func (f *function) element(body func()) {
	f.list, f.path = f.path, nil
	f.indexed, f.inLoop = true, true
	body()
	f.list, f.path = nil, f.list
	f.indexed, f.inLoop = false, false
}

// fail writes the return of a fault, with its path, through the reader or writer called by.
func (f *function) fail(by, fault string) {
	f.failHere(by, in(by, f.where(), fault))
}

// failHere is fail for a fault that has its path already.
func (f *function) failHere(by, fault string) {
	switch list := dotted(f.list); {
	case f.indexed && list != "":
		fault = fmt.Sprintf("%s.InAt(%q, i, %s)", by, list, fault)
	case f.indexed:
		fault = fmt.Sprintf("%s.At(i, %s)", by, fault)
	}
	if f.attempt != nil {
		f.abandon(fault)
		return
	}
	f.p("return %s", fault)
}

// decodingCall writes a decoder's call that returns the next position, after a result if there is one.
func (f *function) decodingCall(result, call string) {
	if result != "" {
		result += ", "
	}
	f.p("%sp = %s", result, call)
	f.failIf("p < 0", "d", "p")
}

// failIf writes a test and the return of a fault.
func (f *function) failIf(condition, by, fault string) {
	f.p("if %s {", condition)
	f.fail(by, fault)
	f.p("}")
}

// checkDecoded writes a decoder's tests of the value that began at a
// position, against the constraints that its encoding does not express.
func (f *function) checkDecoded(n *node, place, at string) {
	for _, check := range n.Checks {
		f.untidy = true
		holds := f.g.condition(check.Constraint, n, place)
		f.failIf(fmt.Sprintf("!(%s) && !d.ToleratesBreach(%s, %q)", holds, at, check.Source), "d", "wire.Failed")
	}
}

// checkToEncode is checkDecoded for an encoder.
func (f *function) checkToEncode(n *node, place string) {
	f.refuseForgotten(n, place)
	for _, check := range n.Checks {
		f.untidy = true
		holds := f.g.condition(check.Constraint, n, place)
		f.failIf("!("+holds+") && !e.Lenient", "e", fmt.Sprintf("e.Breach(%q)", check.Source))
	}
}

// decodeMember writes the decoding of a member of the struct v.
func (f *function) decodeMember(m *member, v string) {
	switch m.storage {
	case inOpt:
		f.p("%s.OK = true", dot(v, m.goName))
	case byPointer:
		f.within(m.name, func() { f.decodeInto(m.node, dot(v, m.goName)) })
		return
	}
	f.memberValue(m, v)
}

// memberValue writes the decoding or encoding of a member that the struct v has room for.
func (f *function) memberValue(m *member, v string) {
	f.within(m.name, func() {
		if m.storage == flattened {
			f.value(f.self.containerNode(m), v)
		} else {
			f.value(m.node, m.place(v))
		}
	})
}

// containerNode returns a node that stands for the IEs that s has flattened from its member m.
func (s *composite) containerNode(m *member) *node {
	holder := s.ies.holder
	return &node{Type: m.field.Type, goKind: goStruct, goType: holder, composite: &composite{name: holder, t: m.field.Type, ies: s.ies, bare: true}}
}

// decodeAlternative writes the decoding of an alternative of the CHOICE v.
func (f *function) decodeAlternative(m *member, v string) {
	switch {
	case m.storage != flattened:
		f.within(m.name, func() { f.decodeInto(m.node, dot(v, "Alt")) })
	case f.self.ies.holder == "":
		f.memberValue(m, v)
	default:
		f.p("var x %s", f.self.ies.holder)
		f.memberValue(m, "x")
		f.p("x.to(v)")
	}
}

// encodeAlternatives writes a CHOICE's encoder, but for the end, which a value with no known alternative reaches.
// Each writes one alternative, calling value for its value, and must return.
func (f *function) encodeAlternatives(each func(m *member, value func())) {
	s := f.self
	if len(s.members) > 1 || s.ies == nil {
		f.branch("switch a := v.Alt.(type) {")
		for _, m := range s.members {
			if m.storage == flattened {
				continue
			}
			f.branch("case *" + m.node.goType + ":")
			f.p("if a == nil {")
			f.p("break")
			f.p("}")
			each(m, func() { f.within(m.name, func() { f.value(m.node, "*a") }) })
		}
		f.branch("}")
	}
	if s.ies == nil {
		return
	}
	extensions := s.members[slices.IndexFunc(s.members, func(m *member) bool { return m.storage == flattened })]
	holder := "*v"
	if s.ies.holder == "" {
		f.branch("if v.Alt == nil && v.Unknown_.HasIEs() {")
	} else {
		holder = "x"
		f.branch(fmt.Sprintf("if x := (%s{}); x.from(v) {", s.ies.holder))
	}
	each(extensions, func() { f.memberValue(extensions, holder) })
	f.branch("}")
}

// cases writes a switch on the position of a member among members.
func (f *function) cases(subject string, members []*member, each func(*member), otherwise func()) {
	f.branch("switch " + subject + " {")
	for i, m := range members {
		f.branch(fmt.Sprintf("case %d:", i))
		each(m)
	}
	if otherwise != nil {
		f.branch("default:")
		otherwise()
	}
	f.branch("}")
}

// mask writes the setting of one bit of a variable for each condition, which
// is still zero: the lowest for the first, or if descending for the last.
func (f *function) mask(variable string, conditions []string, descending bool) {
	for i, condition := range conditions {
		if descending {
			i = len(conditions) - 1 - i
		}
		f.p("if %s {", condition)
		f.p("%s |= %#x", variable, uint64(1)<<i)
		f.p("}")
	}
}

// isSent returns the condition that a member of the struct v is encoded. One
// that equals its default is not, unless the condition always is given and holds.
func (f *function) isSent(m *member, v, always string) string {
	switch {
	case m.storage == flattened:
		return f.self.ies.isPresent(v)
	case m.field == nil: // a group, which is absent if all its members are (X.691 19.9)
		var sent []string
		for _, inner := range m.node.composite.members {
			if !inner.isOptional() {
				return m.isSet(v)
			}
			sent = append(sent, f.isSent(inner, m.place(v), always))
		}
		return m.isSet(v) + " && " + or(sent)
	case m.field.Default == nil:
		return m.isSet(v)
	}
	differs := "!(" + f.isDefault(m, v) + ")"
	if always != "" {
		differs = or([]string{always, differs})
	}
	return m.isSet(v) + " && " + differs
}

func (f *function) isDefault(m *member, v string) string {
	f.untidy = true
	return f.g.equal(m.node, m.place(v), m.field.Default)
}

func ownerName(s *composite) string { return "in" + s.name }

func ownerParameters(owners []*composite) (list string) {
	for _, s := range owners {
		list += ", " + ownerName(s) + " *" + s.name
	}
	return list
}

func (f *function) ownerArguments(owners []*composite) (list string) {
	for _, s := range owners {
		if s == f.self {
			list += ", v"
		} else {
			list += ", " + ownerName(s)
		}
	}
	return list
}

// unknownOrNil returns the composite's Unknown, or a pointer to it, if it can have unknown alternatives.
func (s *composite) unknownOrNil(prefix string) string {
	if s.t.Extensible {
		return prefix + "v.Unknown_"
	}
	return "nil"
}

// checkSize writes an encoder's test of a list's length. A lenient encoder takes any that is within sendable.
func (f *function) checkSize(count string, size, sendable wire.Size) {
	if condition := refusal(outsideSize(count, size), outsideSize(count, sendable)); condition != "" {
		f.failIf(condition, "e", fmt.Sprintf("e.WrongSize(%s, %s)", count, sizeLiteral(size)))
	}
}

// outsideSize returns the conditions of which one holds if a count is not within size.
func outsideSize(count string, size wire.Size) (conditions []string) {
	if size.Min > 0 {
		conditions = append(conditions, fmt.Sprintf("%s < %d", count, size.Min))
	}
	if size.Max != wire.Unbounded {
		conditions = append(conditions, fmt.Sprintf("%s > %d", count, size.Max))
	}
	return conditions
}

// refusal returns the condition on which an encoder refuses a value, given those on which
// it is outside its constraint, and those on which even a lenient encoder has no bits for it.
func refusal(outside, unsendable []string) string {
	if slices.Equal(outside, unsendable) || outside == nil {
		return strings.Join(outside, " || ")
	}
	return or(outside) + " && " + or(append([]string{"!e.Lenient"}, unsendable...))
}

package gogen

import (
	"fmt"
	"slices"
	"strings"
)

// A function is the body of a Go function that is being written.
//
// It is the lowest of three layers. It keeps the local variables and the path of the current value.
// A [decoder] or an [encoder] embeds it, and adds what is the same in every rule. A backend's
// type, such as [packedDecoder], embeds one of those, and adds what is special to its rules.
type function struct {
	code
	coder // the top layer; nil in a function that is not a codec
	g     *generator
	self  *composite // the composite that the parameter v points to, if any
	codec string     // the name of the reader or writer in the output: "d" or "e"

	temps      []string // the local variables, which finish declares
	parameters []string // the parameters that are also used as temps
	labels     int      // how many labels have been made
	needsGofmt bool     // whether the text has expressions that may not be spaced as gofmt wants

	// These say where the current value is, for the path in an error.
	path      []string // the members that lead to it from v, or from the list element
	listPath  []string // inside a list element, the members that lead to the list
	inElement bool     // whether the path goes through element i of a list

	inLoop   bool      // whether the variable i is taken
	tryBlock *tryBlock // where errors jump to, or nil if they are returned
	merged   int       // how many members of other composites are coded in this function
}

// A coder is what the shared layers need from a backend. Decoders and encoders both implement all of it.
type coder interface {
	// value writes the decoding or encoding of the value of n at place.
	value(n *node, place string)

	// branch writes a line at which control forks or joins, such as "if x {" or "}".
	// A packed backend must end its current run of fields first.
	branch(line string)
}

// newFunction begins a function body. The argument self may be nil.
func (g *generator) newFunction(self *composite) *function {
	return &function{code: code{depth: 1}, g: g, self: self}
}

// tempTypes gives the Go type of each local variable of the output, by its name without trailing digits.
var tempTypes = map[string]string{
	// The results of the reader's methods.
	"n": "int64", "u": "uint64", "big": "asn1.Int", "real": "float64", "ok": "bool",
	"data": "[]byte", "s": "string", "bits": "asn1.BitString", "oid": "asn1.OID", "raw": "asn1.Raw",

	// Positions and lists, in every rule.
	"q":        "int",            // where a run or a member began
	"at":       "int",            // where a value with constraints to check began
	"count":    "int",            // the length of a list
	"elements": "unsafe.Pointer", // the memory of a list
	"coallocs": "unsafe.Pointer", // the coallocs of its elements
	"has":      "uint64",         // the IEs that a struct has

	// PER and OER.
	"w":      "uint64",         // the bits of the current run
	"k":      "int",            // a number of bits that is known only at run time
	"m":      "uint64",         // the presence bits of optional members
	"added":  "uint64",         // the presence bits of extension additions
	"wide":   "uint64",         // a number that is sent with its length
	"outer":  "int",            // what the reader needs to leave an open type
	"begin":  "int",            // where the contents of an open type began, in a decoder
	"start":  "wire.Cursor",    // the same in an encoder
	"broken": "int",            // the addition that a lenient decoding could not read
	"key":    "wire.IEKey",     // the id and criticality of the next IE
	"holder": "unsafe.Pointer", // the struct that it is decoded into

	// BER and DER.
	"head":       "uint32",          // the first four octets of the next value
	"short":      "uint32",          // its length, if that takes one octet
	"due":        "int",             // the member of a SEQUENCE that may come next
	"seen":       "bool",            // whether a member has come
	"frame":      "wire.Frame",      // what the reader needs to leave a constructed value
	"from":       "int",             // where the contents of one began, in an encoder
	"checkpoint": "wire.Checkpoint", // what the reader needs to skip a broken open type
}

// temp declares a local variable if it is new, and returns its name. The name must be in tempTypes.
//
// All are declared at the top of the function, because Go does not let a goto jump over a declaration.
func (f *function) temp(name string) string {
	if !slices.Contains(f.temps, name) && !slices.Contains(f.parameters, name) {
		f.temps = append(f.temps, name)
	}
	return name
}

// nestedTemp is like temp, but returns a variable that no enclosing block is using.
func (f *function) nestedTemp(name string) string {
	return f.temp(fmt.Sprint(name, f.depth))
}

// finish appends the whole function to out: the signature, the local variables and the body.
func (f *function) finish(out *code, signature string, args ...any) {
	start := len(out.text)
	out.raw("\n" + fmt.Sprintf(signature, args...) + " {\n")
	for _, name := range f.temps {
		out.raw("\tvar " + name + " " + tempTypes[strings.TrimRight(name, "0123456789_")] + "\n")
	}
	out.text = append(out.text, f.text...)
	out.raw("}\n")

	if f.needsGofmt {
		formatted := f.g.gofmt(slices.Clone(out.text[start:]))
		out.text = append(out.text[:start], formatted...)
	}
}

// within calls body with a member's name added to the path.
func (f *function) within(name string, body func()) {
	f.path = append(f.path, name)
	body()
	f.path = f.path[:len(f.path)-1]
}

// currentPath returns the path of the current value, such as "tai.tac".
func (f *function) currentPath() string {
	return dotted(f.path)
}

// dotted joins a path with dots. It skips empty names, which groups of additions have.
func dotted(path []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(path), func(s string) bool { return s == "" }), ".")
}

// element calls body with the path set to element i of the current list.
func (f *function) element(body func()) {
	f.listPath = f.path
	f.path = nil
	f.inElement, f.inLoop = true, true

	body()

	f.path = f.listPath
	f.listPath = nil
	f.inElement, f.inLoop = false, false
}

// fail writes the return of a failure, with the path of the current value added to it.
//
// The failure is an expression of the function's result type: a negative position, a failed cursor
// or false. The details of the error are in the reader or writer. Each function adds its part of
// the path as it returns, so a message without errors spends no time on paths:
//
//	return d.In("tai.tac", p)
func (f *function) fail(failure string) {
	if path := f.currentPath(); path != "" {
		failure = fmt.Sprintf("%s.In(%q, %s)", f.codec, path, failure)
	}
	f.failHere(failure)
}

// failHere is like fail, for a failure that already names the member. It adds only the list element, if any.
func (f *function) failHere(failure string) {
	list := dotted(f.listPath)
	switch {
	case f.inElement && list != "":
		failure = fmt.Sprintf("%s.InAt(%q, i, %s)", f.codec, list, failure)
	case f.inElement:
		failure = fmt.Sprintf("%s.At(i, %s)", f.codec, failure)
	}
	if f.tryBlock != nil {
		f.failTry(failure)
		return
	}
	f.p("return %s", failure)
}

// failIf writes an if statement that fails when the condition holds.
func (f *function) failIf(condition, failure string) {
	f.p("if %s {", condition)
	f.fail(failure)
	f.p("}")
}

// memberValue writes the decoding or encoding of a member of the struct v. If the member is held by
// a pointer, that must not be nil.
func (f *function) memberValue(m *member, v string) {
	f.within(m.name, func() {
		if m.storage == flattened {
			f.value(f.self.containerNode(m), v)
		} else {
			f.value(m.node, m.place(v))
		}
	})
}

// containerNode returns a node for the container m, whose IEs are flattened into the struct s.
// Its Go type is the struct that has the IEs' fields.
func (s *composite) containerNode(m *member) *node {
	holder := s.ies.holder
	contents := &composite{name: holder, t: m.field.Type, ies: s.ies, isContainer: true}
	return &node{Type: m.field.Type, goKind: goStruct, goType: holder, composite: contents}
}

// cases writes a switch whose subject is an index into members. The callback each writes a case.
// The callback otherwise writes the default, and may be nil.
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

// isDefault returns the condition that a member of the struct v equals its DEFAULT.
func (f *function) isDefault(m *member, v string) string {
	f.needsGofmt = true
	return f.g.equal(m.node, m.place(v), m.field.Default)
}

// ownerName returns the name of the parameter that points to the enclosing struct s.
//
// An open type may have its key in a struct further out. That struct is an owner of each composite
// in between, and their functions pass a pointer to it down.
func ownerName(s *composite) string { return "in" + s.name }

// ownerParameters returns the parameters for the owners, each after a comma.
func ownerParameters(owners []*composite) (list string) {
	for _, s := range owners {
		list += ", " + ownerName(s) + " *" + s.name
	}
	return list
}

// ownerArguments returns the arguments that match ownerParameters.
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

// unknownOrNil returns v.Unknown_ after a prefix, which may be "&". It returns "nil" if the CHOICE
// s is not extensible.
func (s *composite) unknownOrNil(prefix string) string {
	if s.t.Extensible {
		return prefix + "v.Unknown_"
	}
	return "nil"
}

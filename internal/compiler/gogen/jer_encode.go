package gogen

import "fmt"

// A jerEncoder writes a function that writes JSON.
type jerEncoder struct {
	*function
	file  *jer
	keyed int // how many steps of the path have had their key written
}

func (j *jer) newEncoder(self *shape) *jerEncoder {
	e := &jerEncoder{function: j.g.newFunction(self), file: j}
	e.coder = e
	return e
}

func (e *jerEncoder) branch(line string)             { e.p("%s", line) }
func (e *jerEncoder) allocate(string, string) string { panic("gogen: an encoder allocates nothing") }

func (e *jerEncoder) refuse(expected, found string) {
	e.p("w.Refuse(%q, %q)", expected, found)
	e.p("return")
}

func (j *jer) writeEncoder(r *routine) {
	s, e := r.shape, j.newEncoder(r.shape)
	if r.countsDepth() {
		e.p("if !w.Enter() {")
		e.p("return")
		e.p("}")
	}
	switch {
	case s.bare:
		e.container(s.ies)
	case s.elem != nil:
		e.p("w.Open('[')")
		e.p("for i := 0; i < len(v); i++ {")
		e.p("w.Item()")
		e.value(s.elem, "v[i]")
		e.p("}")
		e.p("w.Close(']')")
	case s.isChoice():
		e.p("w.Open('{')")
		e.encodeAlternatives(func(_ *member, value func()) {
			value()
			e.p("w.Close('}')")
			e.p("return")
		})
		e.p("w.OtherAlternative(%s)", s.unknownOrNil(""))
		e.p("w.Close('}')")
	default:
		e.complete(s)
		e.p("w.Open('{')")
		e.flatMembers(s.members, "true")
		if s.unknown {
			e.p("w.Unknown(v.Unknown_)")
		}
		e.p("w.Close('}')")
	}
	e.finish(j.code, "func encodeJER_%s(w *wire.JERWriter, %s%s)", r.name, r.receiver(true), ownerParameters(s.owners))
}

// writer returns the expression for the writer, which first writes the key of a member whose value begins here.
func (e *jerEncoder) writer() string {
	if len(e.path) > e.keyed {
		return fmt.Sprintf("w.Key(%q)", e.path[len(e.path)-1])
	}
	return "w"
}

// keyedAhead writes body with the keys of the next steps of the path already written.
func (e *jerEncoder) keyedAhead(steps int, body func()) {
	outer := e.keyed
	e.keyed = len(e.path) + steps
	body()
	e.keyed = outer
}

func (e *jerEncoder) value(n *node, place string) {
	w, value := e.writer(), convert(n.base, n.goType, place)
	switch size, fixed := n.FixedSize(); {
	case n.shape != nil:
		r := e.file.routines.of(n)
		e.p("encodeJER_%s(%s, %s%s)", r.name, w, r.argument(n, place, true), e.ownerArguments(n.shape.owners))
	case n.form == openForm:
		if w != "w" {
			e.p("%s", w)
		}
		e.keyedAhead(0, func() { e.encodeOpen(n.open, place, e.raw) })
	case n.form == nullForm:
		e.p("%s.Null()", w)
	case n.form == boolForm:
		e.p("%s.Bool(%s)", w, value)
	case n.form == intForm && n.base == "uint64":
		e.p("%s.Uint64(%s)", w, value)
	case n.form == intForm:
		e.p("%s.Int64(int64(%s))", w, place)
	case n.form == bigForm:
		e.p("%s.Integer(%s)", w, value)
	case n.form == enumForm:
		e.p("%s.Enum(int64(%s), &%s)", w, place, e.g.enumeration(n.Enum))
	case n.form == realForm:
		e.p("%s.Real(%s)", w, value)
	case n.form == wordForm:
		e.p("%s.Word(uint64(%s), %d)", w, place, size)
	case n.form == bitsForm && fixed:
		e.p("%s.FixedBits(%s, %d)", w, value, size)
	case n.form == bitsForm:
		e.p("%s.Bits(%s)", w, value)
	case n.form == arrayForm:
		e.p("%s.Octets(%s[:])", w, parenthesize(place))
	case n.IsHexInJSON():
		e.p("%s.Octets(%s)", w, convert("[]byte", n.goType, place))
	default:
		e.p("%s.Text(%s)", w, convert("string", n.goType, place))
	}
}

func (e *jerEncoder) raw(expr string) {
	e.p("w.Raw(%s)", expr)
}

func (e *jerEncoder) container(c *container) {
	// JSON that is read back counts as having come that way, so a missing IE would slip past the other encoders.
	e.startIEs(c, func(name string) {
		e.p(`w.Refuse("the mandatory IE "+%s, "it absent")`, name)
		e.p("return")
	})
	if !c.isSingle() {
		e.p("w.Open('[')")
		e.p("for range ies.Count {")
		e.p("w.Item()")
	}
	e.p("w.Open('{')")
	e.encodeIEHeader(c)
	e.p("w.Key(%q)", c.value().Name)
	e.keyedAhead(1, func() { e.encodeIE(c, e.raw) })
	e.p("w.Close('}')")
	if !c.isSingle() {
		e.p("}")
		e.p("w.Close(']')")
	}
}

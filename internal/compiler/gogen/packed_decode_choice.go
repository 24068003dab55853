package gogen

import "fmt"

// choice writes the decoding of a CHOICE in PER. It calls alternative to write each case.
func (d *packedDecoder) choice(s *composite, alternative func(*member)) {
	if s.t.Extensible {
		// Only look at the extension bit here. It is usually zero, and then joins the run of the index.
		isExtended := d.lookAhead(1)
		at := d.fork()
		d.branch("if " + compact(isExtended.expr()) + " != 0 {")
		d.extendedChoice(s, alternative)
		d.branch("}")
		d.resume(at)
		d.skipField(1)
	}
	if len(s.root) == 1 {
		alternative(s.root[0])
		return
	}

	index := d.field(d.file.indexField(s))
	at := d.fork()
	d.cases(index.expr(), s.root, func(m *member) {
		d.resume(at)
		alternative(m)
	}, nil)
}

// extendedChoice writes the decoding of a CHOICE whose extension bit, at p, is set. The code ends with a return.
func (d *packedDecoder) extendedChoice(s *composite, alternative func(*member)) {
	if len(s.additions) == 0 {
		d.p("_, _, p = d.AddedAlternative(p+1, 0, &v.Unknown_)")
	} else {
		d.p("index, outer, p := d.AddedAlternative(p+1, %d, &v.Unknown_)", len(s.additions))
		d.p("if index < 0 {")
		d.p("return p")
		d.p("}")
		d.addedAlternative("outer", "index", func() { d.cases("index", s.additions, alternative, nil) })
	}
	d.p("return p")
}

// addedAlternative writes body for an extension addition of the CHOICE v, whose open type was just
// entered. If a lenient decoding finds it broken, its octets are kept in v.Unknown_ under index.
func (d *packedDecoder) addedAlternative(outer, index string, body func()) {
	begin := d.tryAndClose(outer, body)
	d.p("if p < 0 {")
	d.decodingCall("", fmt.Sprintf("d.SalvageAlternative(%s, %s, %s, &v.Unknown_)", outer, begin, index))
	d.p("v.Alt = nil")
	d.p("}")
}

// alternatives returns a function that writes the decoding of one alternative of the CHOICE v. An
// alternative uses the current coalloc if it has the layout that was guessed.
func (d *packedDecoder) alternatives(s *composite, v string) func(*member) {
	base := d.coalloc
	return func(m *member) {
		d.coalloc = d.alternativeCoalloc(s, m, base)
		d.alternative(m, v)
	}
}

// alternative writes the decoding of the alternative m of the CHOICE v.
// If m is a CHOICE that defers its allocation, each of its own cases allocates it.
func (d *packedDecoder) alternative(m *member, v string) {
	if m.storage == flattened || !d.coallocs.defersAllocation(m.node) {
		d.decodeAlternative(m, v)
		return
	}
	d.within(m.name, func() {
		d.choice(m.node.composite, func(inner *member) {
			choice := d.newPair(m.node, inner.node, dot(v, "Alt"))
			d.alternative(inner, choice)
		})
	})
}

// taggedChoice writes the decoding of a CHOICE in OER, which sends the alternative's tag and not an
// index.
func (d *packedDecoder) taggedChoice(s *composite) {
	alternative := d.alternatives(s, "*v")
	d.p("tag, p := d.Tag(p)")
	d.branch("switch tag {")
	for _, m := range s.members {
		tags, _ := m.field.Type.FirstTags()
		if len(tags) == 0 { // alternativeTag reports this as unsupported
			continue
		}
		d.branch("case " + tagList(tags) + ":")
		if m.field.Addition {
			outer := d.nestedTemp("outer")
			d.call(outer, "d.Open(p)")
			d.addedAlternative(outer, "int(int32(tag))", func() {
				d.branch("{")
				alternative(m)
				d.branch("}")
			})
		} else {
			alternative(m)
		}
	}
	d.branch("default:")
	d.p("p = d.OtherAlternative(p, tag, %s)", s.unknownOrNil("&"))
	d.branch("}")
}

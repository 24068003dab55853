package gogen

import (
	"fmt"
	"slices"
)

// A layout is a type's size, and where its pointers and its padding are. Types with
// equal layouts can use each other's memory, and so share a slab and the
// functions that allocate them.
//
// One generated package serves every platform, so a layout describes both word sizes.
type layout struct {
	on32, on64 platformLayout
}

// A platformLayout is a layout for one word size.
type platformLayout struct {
	size, align int
	pointers    []int // the offsets of the words that the collector follows
	interfaces  int   // how many interfaces it has; the collector does not follow their first word

	// The offsets of the bytes that no field covers. Assigning a zero struct need not clear
	// them, so memory that is used again may be shared only by types with the same padding.
	padding []int
}

// The layouts of Go's own types.
var (
	emptyLayout     = structLayout()
	pointerLayout   = wordsLayout(1, 0)
	intLayout       = wordsLayout(1)
	stringLayout    = wordsLayout(2, 0)
	sliceLayout     = wordsLayout(3, 0)
	interfaceLayout = wordsLayout(2, 1).withInterface()
)

// The layouts of package asn1's types.
var (
	bigLayout  = structLayout(numberLayout(8), stringLayout)
	bitsLayout = structLayout(sliceLayout, intLayout)
	rawLayout  = structLayout(numberLayout(1), sliceLayout)
)

// wordsLayout returns the layout of n words, of which those with the given indexes are pointers.
func wordsLayout(n int, pointers ...int) layout {
	on := func(word int) platformLayout {
		l := platformLayout{size: n * word, align: word}
		for _, index := range pointers {
			l.pointers = append(l.pointers, index*word)
		}
		return l
	}
	return layout{on32: on(4), on64: on(8)}
}

// withInterface returns l, with one more interface counted in it.
func (l layout) withInterface() layout {
	l.on32.interfaces++
	l.on64.interfaces++
	return l
}

// numberLayout returns the layout of a number of the given size in bytes. On 32 bits, nothing is
// aligned to more than 4.
func numberLayout(size int) layout {
	return layout{
		on32: platformLayout{size: size, align: min(size, 4)},
		on64: platformLayout{size: size, align: size},
	}
}

// byteArrayLayout returns the layout of [n]byte.
func byteArrayLayout(n int) layout {
	l := platformLayout{size: n, align: 1}
	return layout{on32: l, on64: l}
}

// structLayout returns the layout of a struct with these fields.
func structLayout(fields ...layout) layout {
	l := layout{on32: platformLayout{align: 1}, on64: platformLayout{align: 1}}
	for _, field := range fields {
		l.on32.addField(field.on32)
		l.on64.addField(field.on64)
	}
	if !l.isEmpty() && fields[len(fields)-1].isEmpty() {
		// Go pads here, so that the address of that field does not point to the next object.
		l.on32.padTo(l.on32.size + 1)
		l.on64.padTo(l.on64.size + 1)
	}
	l.on32.padTo(roundUp(l.on32.size, l.on32.align))
	l.on64.padTo(roundUp(l.on64.size, l.on64.align))
	return l
}

// addField appends a field, after the padding that its alignment needs.
func (l *platformLayout) addField(field platformLayout) {
	offset := roundUp(l.size, field.align)
	l.padTo(offset)
	for _, unused := range field.padding {
		l.padding = append(l.padding, offset+unused)
	}
	for _, pointer := range field.pointers {
		l.pointers = append(l.pointers, offset+pointer)
	}
	l.size = offset + field.size
	l.align = max(l.align, field.align)
	l.interfaces += field.interfaces
}

// padTo extends the layout to size bytes with padding.
func (l *platformLayout) padTo(size int) {
	for ; l.size < size; l.size++ {
		l.padding = append(l.padding, l.size)
	}
}

func roundUp(n, multiple int) int {
	return (n + multiple - 1) / multiple * multiple
}

func (l layout) isEmpty() bool     { return l.on64.size == 0 }
func (l layout) hasPointers() bool { return len(l.on64.pointers) > 0 }

func (l layout) equal(other layout) bool {
	return l.on32.equal(other.on32) && l.on64.equal(other.on64)
}

func (l platformLayout) equal(other platformLayout) bool {
	return l.size == other.size && l.align == other.align && l.interfaces == other.interfaces &&
		slices.Equal(l.pointers, other.pointers) && slices.Equal(l.padding, other.padding)
}

// key returns a map key that equal layouts share.
func (l layout) key() string {
	return fmt.Sprint(l)
}

// pointerWords returns the size in words of a type that holds nothing but pointers and interfaces, or else 0.
func (l layout) pointerWords() int {
	n := len(l.on64.pointers) + l.on64.interfaces
	if l.on32.size != 4*n || l.on64.size != 8*n {
		return 0
	}
	return n
}

// sliceCount returns n if the type has the layout of n slices, or else 0.
func (l layout) sliceCount() int {
	n := len(l.on64.pointers)
	if !l.equal(structLayout(slices.Repeat([]layout{sliceLayout}, n)...)) {
		return 0
	}
	return n
}

// integerSizes gives the size in bytes of each Go integer type.
var integerSizes = map[string]int{"int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "int32": 4, "uint32": 4, "int64": 8, "uint64": 8}

// layout returns the layout of the node's Go type.
func (n *node) layout() layout {
	switch n.goKind {
	case goNull:
		return emptyLayout
	case goBool:
		return numberLayout(1)
	case goReal:
		return numberLayout(8)
	case goInt, goEnum, goWord:
		return numberLayout(integerSizes[n.base])
	case goArray:
		return byteArrayLayout(n.Size.Min)
	case goBytes, goAny, goList:
		return sliceLayout
	case goText, goOID:
		return stringLayout
	case goBig:
		return bigLayout
	case goBits:
		return bitsLayout
	case goOpen:
		return interfaceLayout
	}
	return n.composite.layout()
}

// layout returns the layout of the Go struct for a SEQUENCE, a SET, a CHOICE or a container. It
// must list the fields just as writeDecl does. A test compares it with the Go compiler's.
func (s *composite) layout() layout {
	if s.knownLayout != nil {
		return *s.knownLayout
	}
	var fields []layout
	if s.isChoice() {
		fields = append(fields, interfaceLayout)
	} else {
		for _, m := range s.fields {
			fields = append(fields, m.layout())
		}
	}
	if s.hasUnknown {
		fields = append(fields, pointerLayout)
	}
	s.knownLayout = new(structLayout(fields...))
	return *s.knownLayout
}

// layout returns the layout of the member's field in its struct.
func (m *member) layout() layout {
	switch m.storage {
	case inOpt:
		return structLayout(m.node.layout(), numberLayout(1))
	case byPointer:
		return pointerLayout
	}
	return m.node.layout()
}

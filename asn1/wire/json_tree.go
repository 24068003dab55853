package wire

import (
	"iter"
	"math"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// A JSON is one value in a JER text that is being read (X.697). [ParseJSON] returns the outermost.
//
// JER cannot be read as a stream: members come in any order, and the key of an open type may follow
// it. So the syntax of the whole text is checked first. After that a value gets a JSON only when the
// caller asks for it, and is read directly from the text.
//
// After an error every method still returns a usable result, so callers need not check each call.
// Finish reports the first error. A member or an element that nobody asked for is an error too.
type JSON struct {
	*jsonText
	parent *JSON
	start  int // the offset of the value in the text, or noOffset if it is absent
	place  int // for a member, the offset of its name; for an element, its index

	opened   bool    // whether an object's members have been listed, or an array's elements asked for
	members  []int   // the offsets of an object's members
	children []*JSON // the nodes that Get, Alternative and Items have returned
}

// jsonText is what the nodes of one text share.
type jsonText struct {
	Memory
	firstError
	jsonIndex
	depth, maxDepth int

	freeNodes []*JSON // released nodes, which newChild uses again

	// The offset of the first member or element that is known to be unread, and its parent.
	// The parent is nil if there is none.
	unread   int
	unreadIn *JSON
}

// ParseJSON checks the syntax of text, and returns its value. Any error is reported by Finish, and
// the text must not change until then.
//
// Only two options have an effect: MaxDepth, and MaxMemory for what the caller counts with [Memory.Charge].
func ParseJSON(text []byte, options ...asn1.Option) *JSON {
	root := &JSON{jsonText: &jsonText{maxDepth: asn1.DefaultMaxDepth}, start: noOffset}
	root.limit = asn1.DefaultMaxMemory(len(text))
	for _, o := range options {
		if o.MaxDepth > 0 {
			root.maxDepth = o.MaxDepth
		}
		if o.MaxMemory > 0 {
			root.limit = min(o.MaxMemory, math.MaxInt/2) // so that the budget cannot overflow
		}
	}
	root.budget = root.limit

	root.jsonIndex, root.err = checkJSON(text)
	if root.err == nil {
		root.start = root.skipSpace(0)
	}
	return root
}

// Finish ends the reading of a text, and returns the first error. Its path starts with name, which
// is that of the value's type.
func (j *JSON) Finish(name string) error {
	j.failIfTooDeep()
	j.failIfExhausted()
	j.release()
	j.freeNodes = nil // The caller may still hold them.
	if holder := j.unreadIn; holder != nil {
		holder.fail("only the type's members, each once", holder.describeItem(j.unread))
	}
	if j.err == nil {
		return nil
	}
	j.prefix(name)
	return j.err
}

// firstOctet returns the first octet of the value, which shows its kind. It is 0 for an absent value.
func (j *JSON) firstOctet() byte { return j.octet(j.start) }

func (j *JSON) isObject() bool { return j.firstOctet() == '{' }
func (j *JSON) isArray() bool  { return j.firstOctet() == '[' }
func (j *JSON) isString() bool { return j.firstOctet() == '"' }

// newChild returns a node for the value within j that begins at start.
func (j *JSON) newChild(start, place int) *JSON {
	last := len(j.freeNodes) - 1
	if last < 0 {
		return &JSON{jsonText: j.jsonText, parent: j, start: start, place: place}
	}
	child := j.freeNodes[last]
	j.freeNodes = j.freeNodes[:last]
	child.parent = j
	child.start = start
	child.place = place
	child.opened = false
	child.members = child.members[:0]
	child.children = child.children[:0]
	return child
}

// release ends the reading of a value and its children. It notes the first item that was left
// unread, and frees the nodes. So a long array needs nodes for only one element at a time.
func (j *JSON) release() {
	if j.err != nil {
		return
	}
	if j.unreadIn != nil && j.unread < j.start {
		return
	}
	for _, child := range j.children {
		child.release()
	}
	unread := j.firstUnread()
	if unread != noOffset && (j.unreadIn == nil || unread < j.unread) {
		j.unread = unread
		j.unreadIn = j
	}

	// The error for an unread item takes its path from the nodes. So once there is one, none is freed.
	if j.unreadIn == nil && j.parent != nil {
		j.freeNodes = append(j.freeNodes, j)
	}
}

// firstUnread returns the first of j's own members or elements that nobody asked for, or noOffset.
func (j *JSON) firstUnread() int {
	if !j.opened && (j.isObject() || j.isArray()) {
		return j.firstItem(j.start)
	}
	if len(j.children) < len(j.members) {
		for _, member := range j.members {
			if j.childFor(member) == nil {
				return member
			}
		}
	}
	return noOffset
}

// Enter counts one more level of a recursive type, and reports whether to go on.
func (j *JSON) Enter() bool {
	j.depth++
	if j.depth > j.maxDepth {
		j.failAs(asn1.ErrLimit, depthLimitMismatch(j.maxDepth))
	}
	return j.err == nil
}

// Leave undoes Enter.
func (j *JSON) Leave() { j.depth-- }

// Object checks that the value is an object.
func (j *JSON) Object() {
	if !j.isObject() {
		j.unexpected("an object")
	}
}

// listMembers returns the members of an object, and none for any other value.
func (j *JSON) listMembers() []int {
	if j.opened || !j.isObject() {
		return j.members
	}
	j.opened = true

	const many = 64 // Past this, counting the rest costs less than growing the list in steps.
	for at := j.firstItem(j.start); at != noOffset; at = j.itemAfter(j.memberValue(at)) {
		if len(j.members) == many {
			j.members = slices.Grow(j.members, j.countMembersFrom(at))
		}
		j.members = append(j.members, at)
	}
	return j.members
}

func (j *JSON) countMembersFrom(member int) int {
	n := 0
	for at := member; at != noOffset; at = j.itemAfter(j.memberValue(at)) {
		n++
	}
	return n
}

// childFor returns the node that a member has been given, or nil.
func (j *JSON) childFor(member int) *JSON {
	for _, child := range j.children {
		if child.place == member {
			return child
		}
	}
	return nil
}

// readMember returns the node of a member, which then counts as read.
func (j *JSON) readMember(member int) *JSON {
	child := j.childFor(member)
	if child == nil {
		child = j.newChild(j.memberValue(member), member)
		j.children = append(j.children, child)
	}
	return child
}

// Get returns the member of an object that has the given name, or nil. The member then counts as read.
func (j *JSON) Get(name string) *JSON {
	for _, member := range j.listMembers() {
		if j.stringIs(member, name) {
			return j.readMember(member)
		}
	}
	return nil
}

// Need is like Get, but records an error if the member is missing. It never returns nil.
func (j *JSON) Need(name string) *JSON {
	if member := j.Get(name); member != nil {
		return member
	}
	j.failIfTooDeep() // The member may be in the part of the text that was cut off.
	j.fail("the member "+name, "it absent")
	return &JSON{jsonText: j.jsonText, start: noOffset}
}

// Alternative returns the name and the value of the one member in a CHOICE's object.
func (j *JSON) Alternative() (string, *JSON) {
	members := j.listMembers()
	if len(members) == 2 {
		// If the CHOICE is a whole message, a second member may hold its trailing bits. Trailing reads that.
		switch {
		case string(j.unquote(members[0])) == unknownMember:
			members = members[1:]
		case string(j.unquote(members[1])) == unknownMember:
			members = members[:1]
		}
	}
	if len(members) != 1 {
		j.unexpected("an object with one member, the alternative")
		return "", j
	}
	return string(j.unquote(members[0])), j.readMember(members[0])
}

// OtherAlternative handles a CHOICE whose member names no alternative. It reads an unknown
// alternative into *u. It fails if u is nil, or there is none.
func (j *JSON) OtherAlternative(u **Unknown) {
	if u != nil {
		j.Unknown(u)
	}
	if j.err == nil && (u == nil || !(*u).HasAdditions()) {
		j.fail("the name of an alternative", j.describeString(j.members[0]))
	}
}

// firstElement checks that the value is an array, and returns its first
// element. After any error there is none, so that no more work is done.
func (j *JSON) firstElement() int {
	if !j.isArray() {
		j.unexpected("an array")
	}
	if j.err != nil {
		return noOffset
	}
	return j.firstItem(j.start)
}

// Len returns the number of elements of an array, or 0 after an error.
func (j *JSON) Len() int {
	n := 0
	for at := j.firstElement(); at != noOffset; at = j.itemAfter(at) {
		n++
	}
	return n
}

// Elements iterates over the elements of an array, and stops at an error. An element, and every
// node obtained from it, is valid only during its own iteration, and must be read completely then.
func (j *JSON) Elements() iter.Seq2[int, *JSON] {
	return j.visitElements
}

func (j *JSON) visitElements(yield func(int, *JSON) bool) {
	at := j.firstElement()
	j.opened = j.opened || j.isArray()
	for i := 0; at != noOffset && j.err == nil; i++ {
		element := j.newChild(at, i)
		if !yield(i, element) {
			return
		}
		element.failIfExhausted()
		element.release()
		at = j.itemAfter(at)
	}
}

// Items returns all the elements of an array at once. Unlike [JSON.Elements], it keeps a node for each.
func (j *JSON) Items() []*JSON {
	n := j.Len()
	if n == 0 {
		return nil
	}
	if len(j.children) == 0 {
		j.opened = true
		j.children = slices.Grow(j.children, n)
		for at := j.firstElement(); at != noOffset; at = j.itemAfter(at) {
			j.children = append(j.children, j.newChild(at, len(j.children)))
		}
	}
	return j.children
}

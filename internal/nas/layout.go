package nas

// A layout describes a message well enough to find its IEs.
type layout struct {
	name      string
	mandatory []element

	// optional lists, in the standard's order, the IEs that we read and every IE
	// of format TV. TS 24.007 gives a rule for the length of all the others.
	optional []element
}

// An element describes one IE of a message.
type element struct {
	iei  uint8 // of an optional IE; if it is half an octet, the low half is zero
	size int8  // of the value in octets, or one of the sizes below
	role role
}

const (
	sizeByRule = 0  // an optional IE whose IEI says what its format is
	sizeLV     = -1 // after a length of one octet
	sizeLVE    = -2 // after a length of two octets
)

// A role is what an IE tells a [Summary].
type role uint8

const (
	noRole          role = iota
	roleCause            // in the protocol of the message
	roleIdentity         // a mobile identity, in the form of the message's generation
	roleAlgorithms       // selected NAS security algorithms
	roleDetachType       // of a UE, which says whether it switches off
	rolePayloadType      // what the payload container holds
	rolePayload
	roleContainer    // a whole message of the same generation
	roleEPSContainer // an EMM message within a 5GMM one
	roleCount
)

// Mandatory IEs. Two IEs of half an octet count as one octet.
var (
	octet = element{size: 1}
	lv    = element{size: sizeLV}
	lve   = element{size: sizeLVE}
	cause = octet.as(roleCause)
)

// ie describes an optional IE of format T, TLV or TLV-E, or one that is half an octet.
func ie(iei uint8) element { return element{iei: iei} }

// tv describes an optional IE whose value has a fixed size and no length.
func tv(iei uint8, size int8) element { return element{iei: iei, size: size} }

func (e element) as(r role) element {
	e.role = r
	return e
}

// message starts a layout with its mandatory IEs.
func message(name string, mandatory ...element) *layout {
	return &layout{name: name, mandatory: mandatory}
}

// with gives a layout its optional IEs.
func (l *layout) with(optional ...element) *layout {
	l.optional = optional
	return l
}

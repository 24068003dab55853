package nas

// A layout describes a message well enough to find its IEs. The tables in layout_5gs.go and
// layout_eps.go have one for each message type, written as
//
//	message(NAME, MANDATORY...).with(OPTIONAL...)
type layout struct {
	name      string
	mandatory []element

	// optional lists the IEs that we read, in the standard's order. It must also list every
	// IE of format TV, because nothing in a message shows the length of those.
	optional []element
}

// An element describes one IE of a message.
type element struct {
	iei  uint8 // only for an optional IE; if that is half an octet, the low four bits are zero
	size int8  // the size of the value in octets, or one of the constants below
	role role
}

const (
	sizeByRule = 0  // an optional IE whose IEI says what its format is
	sizeLV     = -1 // after a length of one octet
	sizeLVE    = -2 // after a length of two octets
)

// A role says what a [Summary] takes from an IE.
type role uint8

const (
	noRole           role = iota
	roleCause             // a cause of the message's own protocol
	roleIdentity          // a mobile identity, in the form of 5GS or of EPS
	roleAlgorithms        // selected NAS security algorithms
	roleDetachType        // a UE's detach or deregistration type, which says whether it switches off
	rolePayloadType       // what the payload container holds
	rolePayload           // the payload container
	roleContainer         // a whole message of the same generation
	roleEPSContainer      // an EMM message within a 5GMM one
	roleCount
)

// These describe mandatory IEs. Two IEs of half an octet count as one octet.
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

// as returns the element with a role.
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

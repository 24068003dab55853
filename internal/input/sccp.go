package input

// The connectionless message types of SCCP (Q.713 2.1). Each is followed by
// the type that returns it to its sender.
const (
	sccpUDT, sccpUDTS   = 0x09, 0x0A
	sccpXUDT, sccpXUDTS = 0x11, 0x12
	sccpLUDT, sccpLUDTS = 0x13, 0x14
)

// A unitdata is a connectionless message of SCCP or SUA.
type unitdata struct {
	calling    []byte // the sender's address
	data       []byte
	subsystem  byte // of the called address; 0 if that has none
	isReturned bool // whether the network is returning it to its sender
	isCompact  bool // whether a parameter starts right after the pointers, as is usual; see startsUser

	// These are from the segmentation parameter.
	isSegment bool
	isFirst   bool
	remaining byte // how many segments follow this one
	reference uint32
}

// parseUnitdata reads any of the connectionless messages (Q.713 4.10, 4.11 and 4.18 to 4.21).
func parseUnitdata(b []byte) (u unitdata, ok bool) {
	// Before the pointers are the type, a class or a cause, and perhaps a hop counter.
	var pointersAt, pointers, width int // width is the size of a pointer, and of the data's length
	kind := byteAt(b, 0)
	switch kind {
	case sccpUDT, sccpUDTS:
		pointersAt, pointers, width = 2, 3, 1
	case sccpXUDT, sccpXUDTS:
		pointersAt, pointers, width = 3, 4, 1
	case sccpLUDT, sccpLUDTS:
		pointersAt, pointers, width = 3, 4, 2
	default:
		return u, false
	}
	u.isReturned = kind == sccpUDTS || kind == sccpXUDTS || kind == sccpLUDTS

	const called, calling, data, optional = 0, 1, 2, 3
	var parts [4][]byte // each from its start to the end of the message
	for i := range pointers {
		at := pointersAt + i*width
		pointer := littleEndianAt(b, at, width)
		if pointer == 0 {
			continue
		}
		start := at + width - 1 + pointer // it counts from its last octet (Q.713 2.3)
		parts[i] = from(b, start)
		u.isCompact = u.isCompact || start == pointersAt+pointers*width
	}
	calledAddress := withLength(parts[called], 1)
	u.calling = withLength(parts[calling], 1)
	u.data = withLength(parts[data], width)
	u.subsystem = subsystemOf(calledAddress)
	u.setSegmentation(segmentationIn(parts[optional]), sccpRemainingMask)
	return u, calledAddress != nil && u.calling != nil && len(u.data) > 0
}

// littleEndianAt reads a number of one or two octets.
func littleEndianAt(b []byte, at, width int) int {
	n := int(byteAt(b, at))
	if width == 2 {
		n |= int(byteAt(b, at+1)) << 8
	}
	return n
}

// withLength returns the value after a length of width octets, or nil if it is not whole.
func withLength(b []byte, width int) []byte {
	end := width + littleEndianAt(b, 0, width)
	if end > len(b) {
		return nil
	}
	return b[width:end]
}

// subsystemOf returns the subsystem number in an address, or 0.
func subsystemOf(address []byte) byte {
	const isNational = 0x80 // taken to mean ANSI's layout, which has the subsystem first
	const ansiHasSubsystem, ituHasPointCode, ituHasSubsystem = 1, 1, 2
	switch indicator := byteAt(address, 0); {
	case indicator&isNational != 0 && indicator&ansiHasSubsystem != 0:
		return byteAt(address, 1)
	case indicator&isNational != 0, indicator&ituHasSubsystem == 0:
		return 0
	case indicator&ituHasPointCode != 0:
		return byteAt(address, 3)
	}
	return byteAt(address, 1)
}

// segmentationIn returns the segmentation parameter in the optional part b, or nil.
func segmentationIn(b []byte) []byte {
	const nameEnd, nameSegmentation = 0x00, 0x10
	for len(b) > 0 && b[0] != nameEnd {
		value := withLength(b[1:], 1)
		if b[0] == nameSegmentation || value == nil {
			return value
		}
		b = b[2+len(value):]
	}
	return nil
}

// These bits of a segmentation parameter's first octet count the remaining segments.
const (
	sccpRemainingMask = 0x0F
	suaRemainingMask  = 0x7F
)

// setSegmentation reads the segmentation parameter (Q.713 3.17), if there is one.
func (u *unitdata) setSegmentation(parameter []byte, countMask byte) {
	if len(parameter) < 4 {
		return
	}
	u.isFirst = parameter[0]&0x80 != 0
	u.remaining = parameter[0] & countMask
	u.reference = uint32At(parameter, 0) & 0xFFFFFF
	u.isSegment = !u.isFirst || u.remaining > 0
}

// sccp reads an SCCP message. The route is 0 if the layer below has no point codes.
func (c *capture) sccp(r route, b []byte) {
	const lastConnectionOriented = 0x10
	u, ok := parseUnitdata(b)
	switch kind := byteAt(b, 0); {
	case ok:
		c.unitdata(r, &u)
	case 0 < kind && kind <= lastConnectionOriented && kind != sccpUDT && kind != sccpUDTS:
		c.skipAs(sccpConnection)
	default:
		c.skipAs(damagedSS7)
	}
}

// unitdata reads a connectionless message, which may be a segment of a longer one.
func (c *capture) unitdata(r route, u *unitdata) {
	if u.isSegment {
		c.segment(r, u)
	} else {
		c.sccpUser(u.subsystem, u.data)
	}
}

// sccpUser offers the data of a whole message.
func (c *capture) sccpUser(subsystem byte, data []byte) {
	const subsystemManagement = 1
	protocol, isGuess := identifySCCPUser(subsystem, data)
	if protocol == nil && subsystem == subsystemManagement {
		c.skipAs(ss7Management)
		return
	}
	c.packet.Transport, c.packet.PPID = SCCP, 0
	c.offer(protocol, isGuess, data)
}

package erldist

import (
	"encoding/binary"
	"math"

	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// The tags of the external term format that a message can hold.
const (
	tagCompressed    = 80
	tagSmallInteger  = 97
	tagInteger       = 98
	tagAtom          = 100
	tagTuple         = 104
	tagNil           = 106
	tagString        = 107
	tagList          = 108
	tagBig           = 110
	tagSmallAtom     = 115
	tagAtomUTF8      = 118
	tagSmallAtomUTF8 = 119 // the default from OTP 26
	tagVersion       = 131
)

// The atoms for an absent field and for NULL, and the first as OTP 25 encodes it.
const (
	noValue        = "asn1_NOVALUE"
	null           = "NULL"
	encodedNoValue = "d\x00\x0c" + noValue
)

// The atoms of each enumeration, in the order of package kit.
var (
	requestAtoms = []string{"addReq", "moveReq", "modReq", "subtractReq", "auditCapRequest", "auditValueRequest", "notifyReq", "serviceChangeReq"}
	replyAtoms   = []string{"addReply", "moveReply", "modReply", "subtractReply", "auditCapReply", "auditValueReply", "notifyReply", "serviceChangeReply"}
	auditAtoms   = []string{
		"muxToken", "modemToken", "mediaToken", "eventsToken", "signalsToken",
		"digitMapToken", "statsToken", "observedEventsToken", "packagesToken", "eventBufferToken",
	}
	modemAtoms      = []string{"v18", "v22", "v22bis", "v32", "v32bis", "v34", "v90", "v91", "synchISDN"}
	methodAtoms     = []string{"failover", "forced", "graceful", "restart", "disconnected", "handOff"}
	completionAtoms = []string{"onTimeOut", "onInterruptByEvent", "onInterruptByNewSignalDescr", "otherReason", "onIteration"}
	flowAtoms       = []string{"bothway", "isolate", "oneway", "onewayexternal", "onewayboth"}
	modeAtoms       = []string{"sendOnly", "recvOnly", "sendRecv", "inactive", "loopBack"}
	bufferAtoms     = []string{"off", "lockStep"}
	stateAtoms      = []string{"test", "outOfSvc", "inSvc"}
	muxAtoms        = []string{"h221", "h223", "h226", "v76", "nx64k"}
	signalTypeAtoms = []string{"brief", "onOff", "timeOut"}
	directionAtoms  = []string{"internal", "external", "both"}
	notifyAtoms     = []string{"notifyImmediate", "notifyRegulated", "neverNotify"}
	logicAtoms      = []string{"andAUDITSelect", "orAUDITSelect"}
	comparisonAtoms = []string{"greaterThan", "smallerThan", "unequalTo"}
)

func appendAtom(b []byte, name string) []byte {
	return append(append(b, tagAtom, 0, byte(len(name))), name...)
}

func appendInteger(b []byte, n uint32) []byte {
	switch {
	case n <= math.MaxUint8:
		return append(b, tagSmallInteger, byte(n))
	case n <= math.MaxInt32:
		return binary.BigEndian.AppendUint32(append(b, tagInteger), n)
	}
	return binary.LittleEndian.AppendUint32(append(b, tagBig, 4, 0), n)
}

// appendListHeader begins a list of n items, which tagNil ends.
func appendListHeader(b []byte, n int) []byte {
	if n == 0 {
		return b
	}
	return binary.BigEndian.AppendUint32(append(b, tagList), uint32(n))
}

func appendString(b []byte, s string) []byte {
	if len(s) > 0 && len(s) <= math.MaxUint16 {
		return append(append(b, tagString, byte(len(s)>>8), byte(len(s))), s...)
	}
	b = appendListHeader(b, len(s))
	for i := range len(s) {
		b = append(b, tagSmallInteger, s[i])
	}
	return append(b, tagNil)
}

// header returns the end of the first token of the term at b[i], which is the
// whole term unless others lie within it, and how many do. A list's tail counts.
func header(b []byte, i int) (end, within int) {
	if i < len(b) && b[i] == tagNil {
		return i + 1, 0
	}
	if i+2 > len(b) {
		truncated()
	}
	switch b[i] {
	case tagTuple:
		return i + 2, int(b[i+1])
	case tagSmallInteger:
		return i + 2, 0
	case tagAtom, tagString, tagAtomUTF8:
		if end = i + 3; end <= len(b) {
			end += int(b[i+1])<<8 | int(b[i+2])
		}
	case tagSmallAtom, tagSmallAtomUTF8:
		end = i + 2 + int(b[i+1])
	case tagInteger:
		end = i + 5
	case tagBig:
		end = i + 3 + int(b[i+1])
	case tagList:
		if end = i + 5; end <= len(b) {
			within = int(min(uint64(binary.BigEndian.Uint32(b[i+1:])), uint64(len(b)))) + 1
		}
	default:
		kit.Abortf("byte %d: a term with the tag %d has no place in an H.248 message", i, b[i])
	}
	if end > len(b) {
		truncated()
	}
	return end, within
}

// skip returns the end of the term at b[i].
func skip(b []byte, i int) int {
	for left := 1; left > 0; left-- {
		if i+3 <= len(b) && b[i] == tagString { // most of what is skipped
			if i += 3 + int(b[i+1])<<8 + int(b[i+2]); i > len(b) {
				truncated()
			}
			continue
		}
		var within int
		i, within = header(b, i)
		if left += within; left > len(b) {
			truncated()
		}
	}
	return i
}

func truncated() { kit.Abortf("the message ends within a term") }

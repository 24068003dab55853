package security

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/internal/nas"
)

// A Direction is the way that a message goes.
type Direction uint8

// A UE sends Uplink, and an AMF sends Downlink.
const (
	Uplink Direction = iota
	Downlink
)

// A NAS COUNT has 24 bits, of which a message carries the last eight.
const (
	countMask    = 1<<24 - 1
	sequenceSpan = 1 << 8
)

// These are offsets in a security header. The MAC covers everything from the sequence number on.
const (
	macOffset      = 2
	sequenceOffset = nas.HeaderSize - 1
)

// bearer3GPP is the algorithms' BEARER input over 3GPP access (TS 33.501 clause 6.4.2.2).
const bearer3GPP = 1

// The reasons to refuse a message.
var (
	ErrMAC          = errors.New("the NAS message's MAC is wrong")
	ErrReplay       = errors.New("the NAS message's count has been used before")
	ErrNotProtected = errors.New("the NAS message is not integrity protected")
	ErrNoContext    = errors.New("the NAS message is protected, but there is no security context")
)

// A Context is one side's NAS security context. The zero Context has no keys.
// It is not safe for concurrent use.
//
// Its counts wrap round after 16 million messages. A real network authenticates
// the UE again long before that.
type Context struct {
	integrityKey, cipheringKey Key
	nextSent, nextReceived     uint32 // NAS COUNTs
	ciphering                  nas.Ciphering
	sends                      Direction
	valid                      bool
}

// Format hides the keys from every verb.
func (Context) Format(f fmt.State, _ rune) { fmt.Fprint(f, redacted) }

// NewContext derives the NAS keys for the side that sends in the given direction. The algorithms must
// be NIA2, and NEA0 or NEA2. Otherwise the error names the one that is not supported.
func NewContext(kamf Key256, ciphering nas.Ciphering, integrity nas.Integrity, sends Direction) (Context, error) {
	const forCiphering, forIntegrity = 1, 2
	if integrity != nas.NIA2 {
		return Context{}, fmt.Errorf("integrity algorithm %v is not supported, only NIA2", integrity)
	}
	if ciphering != nas.NEA0 && ciphering != nas.NEA2 {
		return Context{}, fmt.Errorf("ciphering algorithm %v is not supported, only NEA0 and NEA2", ciphering)
	}
	c := Context{ciphering: ciphering, sends: sends, valid: true}
	c.integrityKey = algorithmKey(&kamf, forIntegrity, byte(integrity))
	if ciphering != nas.NEA0 {
		c.cipheringKey = algorithmKey(&kamf, forCiphering, byte(ciphering))
	}
	return c, nil
}

// Valid reports whether the context has keys.
func (c *Context) Valid() bool { return c.valid }

// KeepCounts continues from the counts of old. That is needed when a Security mode command only
// changes the algorithms, and keeps the KAMF that is in use.
func (c *Context) KeepCounts(old *Context) {
	c.nextSent = old.nextSent
	c.nextReceived = old.nextReceived
}

// UplinkCount returns the count of the last uplink message, for [KgNB].
func (c *Context) UplinkCount() uint32 {
	if c.sends == Uplink {
		return (c.nextSent - 1) & countMask
	}
	return (c.nextReceived - 1) & countMask
}

// sending returns the algorithms' input for the outgoing message that has the given count.
func (c *Context) sending(count uint32) uint64 {
	return algorithmInput(count&countMask, bearer3GPP, c.sends)
}

// receiving returns the algorithms' input for the incoming message that has the given count.
func (c *Context) receiving(count uint32) uint64 {
	return algorithmInput(count&countMask, bearer3GPP, 1-c.sends)
}

// cipher ciphers or deciphers in place. With NEA0 it does nothing.
func (c *Context) cipher(input uint64, message []byte) {
	if c.ciphering == nas.NEA2 {
		nea2(&c.cipheringKey, input, message)
	}
}

// Protect appends a security header and the plain message, ciphered if the header
// says so. The context must be valid, and plain must not overlap what is appended.
func (c *Context) Protect(dst []byte, header nas.HeaderType, plain []byte) []byte {
	if !c.valid {
		panic("security: Protect without keys")
	}
	start := len(dst)
	dst = nas.Header{Type: header, Sequence: uint8(c.nextSent)}.Append(dst)
	dst = append(dst, plain...)

	pdu := dst[start:]
	input := c.sending(c.nextSent)
	if header.IsCiphered() {
		c.cipher(input, pdu[nas.HeaderSize:])
	}
	mac := nia2(&c.integrityKey, input, pdu[sequenceOffset:])
	binary.BigEndian.PutUint32(pdu[macOffset:], mac)
	c.nextSent++
	return dst
}

// Unprotect checks a protected message and appends the plain message to dst, which
// may be pdu[:0]. After an error the context and pdu are as they were.
func (c *Context) Unprotect(dst, pdu []byte) ([]byte, error) {
	header, body, err := nas.ParseHeader(pdu)
	switch {
	case err != nil:
		return dst, err
	case header.Type == nas.Plain:
		return dst, ErrNotProtected
	case !c.valid:
		return dst, ErrNoContext
	}

	// The count is the first unused one that ends in the sequence number
	// (TS 24.501 clause 4.4.3.1). So no count is accepted twice.
	count := c.nextReceived + uint32(header.Sequence-uint8(c.nextReceived))
	covered := pdu[sequenceOffset:]
	if nia2(&c.integrityKey, c.receiving(count), covered) != header.MAC {
		// If the MAC fits the previous count with this sequence number, the message is an old one.
		if count >= sequenceSpan && nia2(&c.integrityKey, c.receiving(count-sequenceSpan), covered) == header.MAC {
			return dst, ErrReplay
		}
		return dst, ErrMAC
	}
	c.nextReceived = count + 1

	start := len(dst)
	dst = append(dst, body...)
	if header.Type.IsCiphered() {
		c.cipher(c.receiving(count), dst[start:])
	}
	// Some versions of free5GC repeat the header's type in the plain message.
	if dst[start+1] == byte(header.Type) {
		dst[start+1] = byte(nas.Plain)
	}
	return dst, nil
}

// CipherContainer ciphers, in place, the NAS message container of the initial
// message that will be protected next (TS 24.501 clause 4.4.6).
func (c *Context) CipherContainer(container []byte) {
	c.cipher(c.sending(c.nextSent), container)
}

// DecipherContainer deciphers, in place, the NAS message container of the initial
// message that was unprotected last.
func (c *Context) DecipherContainer(container []byte) {
	c.cipher(c.receiving(c.nextReceived-1), container)
}

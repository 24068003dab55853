package telecom

import (
	"errors"
	"fmt"
	"net/netip"

	"github.com/busyhour/busyhour/asn1"
)

// DecodeTransportAddress decodes a TransportLayerAddress of NGAP, S1AP and similar protocols (TS
// 38.414 5.1). That is an IPv4 address in 32 bits, an IPv6 address in 128, or both in 160.
//
// A version that is absent is returned as the zero Addr. So cmp.Or(v4, v6) always gives an address.
func DecodeTransportAddress(s asn1.BitString) (v4, v6 netip.Addr, err error) {
	switch {
	case s.Len > 8*len(s.Bytes):
		err = fmt.Errorf("a transport address of %d bits has only %d octets", s.Len, len(s.Bytes))
	case s.Len == 32:
		v4 = netip.AddrFrom4([4]byte(s.Bytes))
	case s.Len == 128:
		v6 = netip.AddrFrom16([16]byte(s.Bytes))
	case s.Len == 160:
		v4 = netip.AddrFrom4([4]byte(s.Bytes))
		v6 = netip.AddrFrom16([16]byte(s.Bytes[4:]))
	default:
		err = fmt.Errorf("a transport address has %d bits, and not 32, 128 or 160", s.Len)
	}
	return v4, v6, err
}

// EncodeTransportAddress returns the TransportLayerAddress of one IP address,
// or of an IPv4 and an IPv6 address in either order. It skips a zero Addr, takes
// an IPv4-mapped address as IPv4, and drops a zone.
func EncodeTransportAddress(addrs ...netip.Addr) (asn1.BitString, error) {
	return AppendEncodeTransportAddress(nil, addrs...)
}

// AppendEncodeTransportAddress is like [EncodeTransportAddress], but appends the octets to b. The
// result's Bytes are only the appended part.
func AppendEncodeTransportAddress(b []byte, addrs ...netip.Addr) (asn1.BitString, error) {
	var v4, v6 netip.Addr
	for _, addr := range addrs {
		addr = addr.Unmap()
		switch {
		case addr.Is4() && !v4.IsValid():
			v4 = addr
		case addr.Is6() && !v6.IsValid():
			v6 = addr.WithZone("")
		case addr.IsValid():
			return asn1.BitString{}, fmt.Errorf("a transport address has one address of each IP version, and %v is a second", addr)
		}
	}

	// AppendBinary never fails, and appends nothing for the zero Addr.
	start := len(b)
	b, _ = v4.AppendBinary(b)
	b, _ = v6.AppendBinary(b)
	if len(b) == start {
		return asn1.BitString{}, errors.New("a transport address needs an IP address")
	}
	return asn1.BitString{Bytes: b[start:], Len: 8 * (len(b) - start)}, nil
}

package peer

import (
	"encoding/hex"
	"net"

	"github.com/busyhour/busyhour/internal/measure"
)

// Address returns the parameters that pass an address to a peer.
func Address(addr *net.TCPAddr) measure.Params {
	ip := addr.IP
	if ip == nil {
		ip = net.IPv4zero
	}
	return measure.Params{}.With("ip", ip).With("port", addr.Port)
}

// Bytes encodes text for a peer's command line, so that no runtime takes it for a flag or a number, or recodes it.
func Bytes(text string) string { return "x" + hex.EncodeToString([]byte(text)) }

// words returns parameters in the form that every peer reads: NAME VALUE ...
func words(params measure.Params) []string {
	var words []string
	for _, p := range params {
		words = append(words, p.Name, p.Value)
	}
	return words
}

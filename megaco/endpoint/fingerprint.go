package endpoint

import (
	"bytes"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
	"github.com/busyhour/busyhour/megaco/text"
)

var (
	canonicalEncoding = Text(text.Compact)
	canonicalMID      = megaco.Address{Device: "x"}
)

// noFingerprint stands for a request that does not parse, or that text cannot hold.
const noFingerprint = 0

// fingerprintOf hashes what a request says, however it was spelt and whatever came with it.
// It also returns its size as compact text, or else the size of its message.
//
// Two requests that wrongly hash alike are told apart by their IDs alone, as the standard
// has it. Two copies that wrongly differ may both be executed. So the hash is a coarse one.
func fingerprintOf(request *megaco.Request, messageSize int) (hash uint64, size int) {
	s := scratches.Get().(*scratch)
	defer s.release()
	if s.encode(&canonicalEncoding, highestVersion, &canonicalMID, request) != nil {
		return noFingerprint, messageSize
	}
	return hashWords(s.bytes), len(s.bytes)
}

// onlyStream may be left out when a termination has one stream (H.248.1 7.1.4).
var onlyStream = []byte("ST=1{")

// hashWords adds up a hash of each word, so their order, their case and what is between them do not count.
func hashWords(b []byte) (sum uint64) {
	const (
		lowerCase  = 'a' - 'A'
		multiplier = 0x9e3779b97f4a7c15 // odd, and with its bits well mixed
	)
	for i := 0; i < len(b); i++ {
		if b[i] == onlyStream[0] && bytes.HasPrefix(b[i:], onlyStream) {
			i += len(onlyStream)
		}
		var word uint64
		for ; i < len(b) && kit.Safe[b[i]]; i++ {
			word = (word ^ uint64(b[i]|lowerCase)) * multiplier
		}
		sum += (word ^ word>>32) * multiplier
	}
	return sum
}

package endpoint

import (
	"bytes"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
	"github.com/busyhour/busyhour/megaco/text"
)

// A request is written in this encoding, and with this MID, before it is hashed.
var (
	canonicalEncoding = Text(text.Compact)
	canonicalMID      = megaco.Address{Device: "x"}
)

// noFingerprint is the fingerprint of a request that does not parse, or that cannot be written in text.
const noFingerprint = 0

// fingerprintOf returns a hash of the content of a request. The hash does not depend on how the
// request was spelt, or on what else was in its message. fingerprintOf also returns the size of the
// request as compact text or, if it has no text form, messageSize.
//
// The hash is coarse on purpose. If two different requests have the same hash, only their IDs tell
// them apart, which is all that the standard asks. But if two copies of one request had different
// hashes, both might be executed.
func fingerprintOf(request *megaco.Request, messageSize int) (hash uint64, size int) {
	s := scratches.Get().(*scratch)
	defer s.release()
	if err := s.encode(&canonicalEncoding, highestVersion, &canonicalMID, request); err != nil {
		return noFingerprint, messageSize
	}
	return hashWords(s.bytes), len(s.bytes)
}

// onlyStream is ignored in the hash, because a sender may leave it out when a termination has one
// stream (H.248.1 7.1.4).
var onlyStream = []byte("ST=1{")

// hashWords returns the sum of the hashes of the words in b. So the order of the words, their letter
// case and the punctuation between them make no difference.
func hashWords(b []byte) (sum uint64) {
	const multiplier = 0x9e3779b97f4a7c15 // odd, and with its bits well mixed
	for i := 0; i < len(b); i++ {
		if b[i] == onlyStream[0] && bytes.HasPrefix(b[i:], onlyStream) {
			i += len(onlyStream)
		}
		var word uint64
		for ; i < len(b) && kit.SafeChars[b[i]]; i++ {
			word = (word ^ uint64(b[i]|kit.CaseBit)) * multiplier
		}
		sum += (word ^ word>>32) * multiplier
	}
	return sum
}

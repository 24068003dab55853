package security

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"sync"
)

// A block is one block of AES, as a big-endian number.
type block struct {
	high, low uint64
}

func loadBlock(octets []byte) block {
	return block{binary.BigEndian.Uint64(octets), binary.BigEndian.Uint64(octets[8:])}
}

func (b block) octets() (octets [aes.BlockSize]byte) {
	binary.BigEndian.PutUint64(octets[:], b.high)
	binary.BigEndian.PutUint64(octets[8:], b.low)
	return octets
}

func (b block) xor(other block) block {
	return block{b.high ^ other.high, b.low ^ other.low}
}

// rotate rotates left, by less than 128 bits.
func (b block) rotate(bits uint) block {
	if bits >= 64 {
		b = block{b.low, b.high}
		bits -= 64
	}
	return block{b.high<<bits | b.low>>(64-bits), b.low<<bits | b.high>>(64-bits)}
}

// double multiplies by x in CMAC's field GF(2^128). It has no branch that depends on the secret.
func (b block) double() block {
	return block{b.high<<1 | b.low>>63, b.low<<1 ^ 0x87*(b.high>>63)}
}

// An engine encrypts with one key at a time. Engines are pooled, for two reasons:
//
//   - Whatever is passed to a cipher.Block escapes to the heap, so it needs a buffer that lasts.
//   - An expanded AES key takes 500 octets. That is too much to keep for every UE, and too
//     much to allocate for every message. So an engine caches the keys that were used
//     recently, which are those of the UEs in mid-procedure.
type engine struct {
	current cipher.Block
	buffer  [aes.BlockSize]byte
	recent  [1 << recentKeyBits]expandedKey // indexed by bits of the key, which are random
}

const recentKeyBits = 10

type expandedKey struct {
	key    Key
	cipher cipher.Block
}

var engines = sync.Pool{New: func() any { return new(engine) }}

// acquire returns an engine that is set to key. The caller must release it.
func acquire(key *Key) *engine {
	e := engines.Get().(*engine)
	slot := &e.recent[binary.LittleEndian.Uint16(key[:])%(1<<recentKeyBits)]
	if slot.cipher == nil || slot.key != *key {
		slot.key = *key
		slot.cipher, _ = aes.NewCipher(slot.key[:]) // it fails only on a wrong key length
	}
	e.current = slot.cipher
	return e
}

func (e *engine) release() { engines.Put(e) }

func (e *engine) encrypt(b block) block {
	e.buffer = b.octets()
	e.current.Encrypt(e.buffer[:], e.buffer[:])
	return loadBlock(e.buffer[:])
}

// algorithmInput packs COUNT, BEARER and DIRECTION into the 64 bits with which both NEA2 and NIA2 begin.
func algorithmInput(count uint32, bearer uint8, direction Direction) uint64 {
	return uint64(count)<<32 | uint64(bearer)<<27 | uint64(direction)<<26
}

// nea2 ciphers or deciphers in place, with AES in counter mode (TS 33.401 annex B.1.3).
func nea2(key *Key, input uint64, message []byte) {
	e := acquire(key)
	defer e.release()
	for counter := uint64(0); len(message) > 0; counter++ {
		stream := e.encrypt(block{input, counter}).octets()
		n := subtle.XORBytes(message, message, stream[:])
		message = message[n:]
	}
}

// nia2 returns the MAC of a message (TS 33.401 annex B.2.3). That is the first 32 bits of the AES-CMAC
// (RFC 4493) of input followed by message.
func nia2(key *Key, input uint64, message []byte) uint32 {
	e := acquire(key)
	defer e.release()

	// Chain all the blocks but the last, which is left in next.
	var next [aes.BlockSize]byte
	binary.BigEndian.PutUint64(next[:], input)
	copied := copy(next[8:], message)
	filled := 8 + copied
	var state block
	for rest := message[copied:]; len(rest) > 0; rest = rest[filled:] {
		state = e.encrypt(state.xor(loadBlock(next[:])))
		filled = copy(next[:], rest)
	}

	// The last block is masked with a subkey, which says whether it was padded.
	subkey := e.encrypt(block{}).double()
	if filled < len(next) {
		clear(next[filled:])
		next[filled] = 0x80
		subkey = subkey.double()
	}
	mac := e.encrypt(state.xor(loadBlock(next[:])).xor(subkey))
	return uint32(mac.high >> 32)
}

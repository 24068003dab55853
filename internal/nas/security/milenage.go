package security

import "errors"

// Milenage is a subscriber's secret, and the algorithms of TS 35.206 that use it.
type Milenage struct {
	K, OPc Key
}

// OPc derives a subscriber's OPc from the operator's OP.
func OPc(k, op Key) Key {
	e := acquire(&k)
	defer e.release()
	return e.encrypt(loadBlock(op[:])).xor(loadBlock(op[:])).octets()
}

// An SQN is a challenge's sequence number, of 48 bits.
type SQN uint64

const sqnMask = 1<<48 - 1

// SeparationBit is the bit of the authentication management field that must be set for 5G.
const SeparationBit = 0x8000

// A challenge computes Milenage's functions f1 to f5* for one RAND. They all begin from the same
// encrypted block, which TS 35.206 calls TEMP. The names and constants here are those of that
// specification.
type challenge struct {
	*engine
	opc, temp block
}

// begin starts a challenge. The caller must release it.
func (m *Milenage) begin(rand [16]byte) challenge {
	c := challenge{engine: acquire(&m.K), opc: loadBlock(m.OPc[:])}
	c.temp = c.encrypt(loadBlock(rand[:]).xor(c.opc))
	return c
}

// f1 returns the results of f1 and f1*: the MACs of a challenge and of a resynchronisation.
func (c challenge) f1(sqn SQN, amf uint16) (macA, macS uint64) {
	half := uint64(sqn)<<16 | uint64(amf)
	out := c.encrypt(block{half, half}.xor(c.opc).rotate(64).xor(c.temp)).xor(c.opc)
	return out.high, out.low
}

// out returns one of OUT2 to OUT5, given its rotation and its constant.
func (c challenge) out(rotation uint, constant uint64) block {
	return c.encrypt(c.temp.xor(c.opc).rotate(rotation).xor(block{0, constant})).xor(c.opc)
}

// f2f5 returns the response, and the anonymity key that hides the SQN in AUTN.
func (c challenge) f2f5() (res uint64, ak SQN) {
	out := c.out(0, 1)
	return out.low, SQN(out.high >> 16)
}

// f3 and f4 return the cipher key and the integrity key. f5Star returns the key that hides the SQN in AUTS.

func (c challenge) f3() (ck Key)     { return c.out(32, 2).octets() }
func (c challenge) f4() (ik Key)     { return c.out(64, 4).octets() }
func (c challenge) f5Star() (ak SQN) { return SQN(c.out(96, 8).high >> 16) }

// bind derives RES* and KAUSF from CK and IK. Both are valid in only one serving network (TS 33.501
// annexes A.4 and A.2).
func (c challenge) bind(rand, autn [16]byte, res uint64, network ServingNetwork) (resStar [16]byte, kausf Key256) {
	var key Key256
	*(*Key)(key[:16]) = c.f3()
	*(*Key)(key[16:]) = c.f4()
	resOctets := block{high: res}.octets()
	derived := derive(&key, codeRESStar, network, rand[:], resOctets[:8])
	return [16]byte(derived[16:]), derive(&key, codeKAUSF, network, autn[:6])
}

// A Vector is a 5G-AKA authentication vector. The network sends AUTN with the RAND, and keeps the rest to itself.
type Vector struct {
	AUTN     [16]byte
	XRESStar [16]byte
	KAUSF    Key256
}

// NewVector makes the challenge for a RAND. The management field amf should have the [SeparationBit].
func (m *Milenage) NewVector(rand [16]byte, sqn SQN, amf uint16, network ServingNetwork) Vector {
	c := m.begin(rand)
	defer c.release()
	mac, _ := c.f1(sqn, amf)
	res, ak := c.f2f5()

	// AUTN is 48 bits of hidden SQN, 16 of the management field, and 64 of MAC.
	vector := Vector{AUTN: block{uint64(sqn^ak)<<16 | uint64(amf), mac}.octets()}
	vector.XRESStar, vector.KAUSF = c.bind(rand, vector.AUTN, res, network)
	return vector
}

// The reasons to refuse a challenge or a resynchronisation.
var (
	ErrAUTN  = errors.New("the MAC in AUTN is wrong: the network has another key or OPc")
	ErrNot5G = errors.New("the separation bit in AUTN's management field is not set, so the challenge is not for 5G")
	ErrAUTS  = errors.New("the MAC in AUTS is wrong: the UE has another key or OPc")
)

// A Response is what a UE derives from a genuine challenge.
type Response struct {
	SQN     SQN
	RESStar [16]byte
	KAUSF   Key256
}

// Authenticate checks a challenge, and fails with [ErrAUTN] or [ErrNot5G].
// The caller decides whether its SQN is fresh, and if not sends [Milenage.AUTS].
func (m *Milenage) Authenticate(rand, autn [16]byte, network ServingNetwork) (Response, error) {
	c := m.begin(rand)
	defer c.release()
	token := loadBlock(autn[:])
	res, ak := c.f2f5()
	sqn, amf := SQN(token.high>>16)^ak, uint16(token.high)
	if mac, _ := c.f1(sqn, amf); mac != token.low {
		return Response{}, ErrAUTN
	}
	if amf&SeparationBit == 0 {
		return Response{}, ErrNot5G
	}
	response := Response{SQN: sqn}
	response.RESStar, response.KAUSF = c.bind(rand, autn, res, network)
	return response, nil
}

// AUTS returns the token by which a UE tells the network the highest SQN that
// it has accepted (TS 33.102 clause 6.3.3).
func (m *Milenage) AUTS(rand [16]byte, highest SQN) [14]byte {
	c := m.begin(rand)
	defer c.release()
	_, mac := c.f1(highest, 0)
	token := block{uint64(highest^c.f5Star()) & sqnMask, mac}.octets()
	return [14]byte(token[2:])
}

// Resynchronise returns the SQN in a UE's AUTS, or [ErrAUTS]. The RAND is that of the refused challenge.
func (m *Milenage) Resynchronise(rand [16]byte, auts [14]byte) (SQN, error) {
	c := m.begin(rand)
	defer c.release()
	var padded [16]byte
	copy(padded[2:], auts[:])
	token := loadBlock(padded[:])
	sqn := SQN(token.high) ^ c.f5Star()
	if _, mac := c.f1(sqn, 0); mac != token.low {
		return 0, ErrAUTS
	}
	return sqn, nil
}

package security

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
)

// The sizes of the parts of a concealed output, in octets (TS 33.501 annex C.3.4).
const (
	coordinateSize = 32
	compressedSize = 1 + coordinateSize // a point of P-256
	tagSize        = 8
)

// ErrSUCI says that a SUCI was not made with the public key that it names.
var ErrSUCI = errors.New("the SUCI's MAC is wrong: the UE has another home network key")

// A Concealer makes the SUCIs of one home network. It is safe for concurrent use.
type Concealer struct {
	template nas.SUCI
	homeKey  *ecdh.PublicKey // nil for the null scheme
}

// NewConcealer returns a Concealer for a scheme. The null scheme takes no key.
// Profile A takes 32 octets, and profile B a point of 33 or 65.
func NewConcealer(
	home telecom.PLMN, routing nas.RoutingIndicator, scheme nas.Scheme, keyID uint8, publicKey []byte,
) (*Concealer, error) {
	c := &Concealer{template: nas.SUCI{Home: home, RoutingIndicator: routing}}
	if scheme == nas.NullScheme {
		return c, nil
	}
	key, err := parsePublicKey(scheme, publicKey)
	if err != nil {
		return nil, err
	}
	c.homeKey = key
	c.template.Scheme = scheme
	c.template.KeyID = keyID
	return c, nil
}

// Conceal returns a new SUCI for an IMSI. Its Output may use buffer, which may be nil. With profile A
// or B it makes a new key pair, which costs more than all the rest of a registration.
func (c *Concealer) Conceal(buffer []byte, imsi nas.IMSI) (nas.SUCI, error) {
	suci := c.template
	msin, ok := imsi.AppendMSIN(buffer[:0], suci.Home)
	if !ok {
		return nas.SUCI{}, fmt.Errorf("IMSI %v is not of the home network %v", imsi, suci.Home)
	}
	suci.Output = msin
	if c.homeKey == nil {
		return suci, nil
	}
	ephemeral, err := c.homeKey.Curve().GenerateKey(rand.Reader)
	if err != nil {
		return nas.SUCI{}, err
	}
	suci.Output, err = conceal(ephemeral, c.homeKey, msin)
	return suci, err
}

// conceal returns the ephemeral public key, the ciphertext and its tag (annex C.3.2).
func conceal(ephemeral *ecdh.PrivateKey, homeKey *ecdh.PublicKey, msin []byte) ([]byte, error) {
	secret, err := ephemeral.ECDH(homeKey)
	if err != nil {
		return nil, fmt.Errorf("the home network's public key is unusable: %w", err)
	}
	output := compress(ephemeral.PublicKey())
	keys := deriveECIESKeys(secret, output)
	ciphertext := keys.crypt(msin)
	output = append(output, ciphertext...)
	return append(output, keys.tag(ciphertext)...), nil
}

// A Revealer holds one of a home network's private keys. It is safe for concurrent use.
type Revealer struct {
	scheme nas.Scheme
	key    *ecdh.PrivateKey
}

// Format hides the key from every verb.
func (Revealer) Format(f fmt.State, _ rune) { fmt.Fprint(f, redacted) }

// NewRevealer takes a private key of 32 octets, for profile A or B.
func NewRevealer(scheme nas.Scheme, privateKey []byte) (*Revealer, error) {
	curve, err := curveOf(scheme)
	if err != nil {
		return nil, err
	}
	key, err := curve.NewPrivateKey(privateKey)
	if err != nil {
		return nil, fmt.Errorf("the home network's private key is not one of %v, which has 32 octets", curve)
	}
	return &Revealer{scheme: scheme, key: key}, nil
}

// PublicKey returns the key that UEs conceal with.
func (r *Revealer) PublicKey() []byte { return compress(r.key.PublicKey()) }

// Reveal returns the IMSI in a SUCI of the Revealer's profile (annex C.3.3).
// The null scheme needs no key: see [nas.SUCI.IMSI].
func (r *Revealer) Reveal(suci nas.SUCI) (nas.IMSI, error) {
	if suci.Scheme != r.scheme {
		return 0, fmt.Errorf("the SUCI has protection scheme %d, and the key is for scheme %d", suci.Scheme, r.scheme)
	}

	keySize := coordinateSize
	if r.scheme == nas.ProfileB {
		keySize = compressedSize
	}
	tagStart := len(suci.Output) - tagSize
	if tagStart <= keySize {
		return 0, fmt.Errorf("the SUCI's output of %d octets is too short", len(suci.Output))
	}
	sentKey := suci.Output[:keySize]
	ciphertext := suci.Output[keySize:tagStart]
	tag := suci.Output[tagStart:]

	ephemeral, err := parsePublicKey(r.scheme, sentKey)
	if err != nil {
		return 0, fmt.Errorf("in the SUCI, %w", err)
	}
	secret, err := r.key.ECDH(ephemeral)
	if err != nil {
		return 0, fmt.Errorf("the SUCI's public key is unusable: %w", err)
	}

	keys := deriveECIESKeys(secret, sentKey)
	if !hmac.Equal(tag, keys.tag(ciphertext)) {
		return 0, ErrSUCI
	}
	imsi, ok := nas.IMSIFromMSIN(suci.Home, keys.crypt(ciphertext))
	if !ok {
		return 0, errors.New("what the SUCI conceals is not an MSIN")
	}
	return imsi, nil
}

func curveOf(scheme nas.Scheme) (ecdh.Curve, error) {
	switch scheme {
	case nas.ProfileA:
		return ecdh.X25519(), nil
	case nas.ProfileB:
		return ecdh.P256(), nil
	}
	return nil, fmt.Errorf("protection scheme %d is not profile A or B", scheme)
}

func parsePublicKey(scheme nas.Scheme, octets []byte) (*ecdh.PublicKey, error) {
	curve, err := curveOf(scheme)
	if err != nil {
		return nil, err
	}
	sizes := "32"
	if scheme == nas.ProfileB {
		sizes = "33 or 65"
		octets = uncompress(octets)
	}
	key, err := curve.NewPublicKey(octets)
	if err != nil {
		return nil, fmt.Errorf("the public key is not a point of %v, which has %s octets", curve, sizes)
	}
	return key, nil
}

// These are the first octets of a point of P-256. The low bit of a compressed one is the parity of y.
const (
	compressedPoint   = 2
	uncompressedPoint = 4
)

// compress returns a public key as a SUCI carries it. For P-256 that is the
// parity of y, and then x (SEC 1 clause 2.3.3).
func compress(key *ecdh.PublicKey) []byte {
	octets := key.Bytes()
	if key.Curve() == ecdh.P256() {
		octets[0] = compressedPoint | octets[len(octets)-1]&1
		return octets[:compressedSize]
	}
	return octets
}

// uncompress returns a point of P-256 with both coordinates. Anything that is not
// a compressed point stays as it is.
func uncompress(point []byte) []byte {
	x, y := elliptic.UnmarshalCompressed(elliptic.P256(), point)
	if x == nil {
		return point
	}
	whole := make([]byte, 1+2*coordinateSize)
	whole[0] = uncompressedPoint
	x.FillBytes(whole[1:compressedSize])
	y.FillBytes(whole[compressedSize:])
	return whole
}

// eciesKeys are derived from the shared secret of one SUCI: an AES key, its initial counter block, and
// a key for HMAC.
type eciesKeys struct {
	encryption, counter, mac []byte
}

// deriveECIESKeys uses the key derivation function of ANSI X9.63.
func deriveECIESKeys(secret, ephemeralKey []byte) eciesKeys {
	var stream []byte
	for counter := uint32(1); counter <= 2; counter++ {
		hash := sha256.New()
		hash.Write(secret)
		hash.Write(binary.BigEndian.AppendUint32(nil, counter))
		hash.Write(ephemeralKey)
		stream = hash.Sum(stream)
	}
	return eciesKeys{encryption: stream[:16], counter: stream[16:32], mac: stream[32:]}
}

// crypt enciphers or deciphers, with AES in counter mode.
func (k eciesKeys) crypt(in []byte) []byte {
	encrypter, _ := aes.NewCipher(k.encryption) // it fails only on a wrong key length
	out := bytes.Clone(in)                      // the copy escapes to the heap, and the caller's buffer does not
	cipher.NewCTR(encrypter, k.counter).XORKeyStream(out, out)
	return out
}

// tag returns the MAC of the ciphertext.
func (k eciesKeys) tag(ciphertext []byte) []byte {
	mac := hmac.New(sha256.New, k.mac)
	mac.Write(ciphertext)
	return mac.Sum(nil)[:tagSize]
}

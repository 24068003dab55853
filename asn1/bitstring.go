package asn1

// A BitString is a BIT STRING. Bit 0 is the high bit of Bytes[0]. The zero value is the empty string.
type BitString struct {
	Bytes []byte // must have at least (Len+7)/8 octets; bits past Len are ignored
	Len   int    // in bits
}

// Bits returns the low n bits of v as a BitString, with the most significant first. So Bits(6, 4)
// is 0110. It panics unless 0 <= n <= 64.
func Bits(v uint64, n int) BitString {
	if n < 0 || n > 64 {
		panic("asn1: Bits takes 0 to 64 bits")
	}
	s := BitString{Bytes: make([]byte, (n+7)/8), Len: n}
	v <<= 64 - n
	for i := range s.Bytes {
		s.Bytes[i] = byte(v >> (56 - 8*i))
	}
	return s
}

// Uint64 returns the string as a number. It is the inverse of [Bits]. Of a longer string it returns
// the last 64 bits.
func (s BitString) Uint64() uint64 {
	var v uint64
	for i := max(0, s.Len-64); i < s.Len; i++ {
		v <<= 1
		if s.At(i) {
			v |= 1
		}
	}
	return v
}

// At reports whether bit i is set. It returns false for an index outside the string.
func (s BitString) At(i int) bool {
	return i >= 0 && i < s.Len && i/8 < len(s.Bytes) && s.Bytes[i/8]&(0x80>>(i%8)) != 0
}

// Set sets or clears bit i. If the string is too short, Set first extends it with zeros.
func (s *BitString) Set(i int, on bool) {
	for len(s.Bytes) <= i/8 {
		s.Bytes = append(s.Bytes, 0)
	}
	for ; s.Len <= i; s.Len++ { // The bits past Len may hold anything.
		s.Bytes[s.Len/8] &^= 0x80 >> (s.Len % 8)
	}
	s.Bytes[i/8] &^= 0x80 >> (i % 8)
	if on {
		s.Bytes[i/8] |= 0x80 >> (i % 8)
	}
}

// String returns the bits as binary digits.
func (s BitString) String() string {
	digits := make([]byte, max(0, s.Len))
	for i := range digits {
		digits[i] = '0'
		if s.At(i) {
			digits[i] = '1'
		}
	}
	return string(digits)
}

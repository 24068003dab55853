package erldist

// The tags of the external term format that a message can hold. Each term begins with its tag, in
// one byte. The comments say what follows the tag. Lengths and integers are big-endian.
const (
	tagCompressed    = 80  // the inflated size in 4 bytes, and a zlib stream
	tagSmallInteger  = 97  // 1 byte, unsigned
	tagInteger       = 98  // 4 bytes, signed
	tagAtom          = 100 // a length in 2 bytes, and the name; this is what the writer uses
	tagTuple         = 104 // a count in 1 byte, and the elements
	tagNil           = 106 // nothing; this is the empty list
	tagString        = 107 // a length in 2 bytes, and the bytes; short for a list of numbers below 256
	tagList          = 108 // a count in 4 bytes, the items, and tagNil
	tagBig           = 110 // a count in 1 byte, a sign byte, and that many bytes, little-endian
	tagSmallAtom     = 115 // a length in 1 byte, and the name
	tagAtomUTF8      = 118 // as for tagAtom
	tagSmallAtomUTF8 = 119 // as for tagSmallAtom; the default for atoms from OTP 26
	tagVersion       = 131 // not a term: this byte begins every message
)

// The sizes in bytes of terms, without their content.
const (
	tupleOverhead    = 2                  // the tag, and the number of elements
	textOverhead     = 3                  // of an atom or a string: the tag, and a length of two bytes
	listHeaderSize   = 5                  // the tag, and a length of four bytes
	listOverhead     = listHeaderSize + 1 // with the tagNil that ends a list
	smallIntegerSize = 2                  // the tag, and one byte
	integerSize      = 5                  // the tag, and four bytes
	bigOverhead      = 3                  // the tag, the number of digits, and the sign
)

// About one term in three is the atom for an absent field. So the reader and the writer have fast
// paths for its usual encodings: the one that OTP 25 writes, and the numbered form {1}.
const (
	noValue         = "asn1_NOVALUE"
	plainNoValue    = "d\x00\x0c" + noValue
	numberedNoValue = "h\x01a\x01"

	// numberedNoValueWord is numberedNoValue as a little-endian number.
	numberedNoValueWord = tagTuple | 1<<8 | tagSmallInteger<<16 | 1<<24
)

// The booleans as OTP 25 writes them. They have no numbered forms.
const (
	plainFalse = "d\x00\x05false"
	plainTrue  = "d\x00\x04true"
)

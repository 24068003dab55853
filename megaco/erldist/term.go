package erldist

// The tags of the external term format that a message can hold.
const (
	tagCompressed    = 80
	tagSmallInteger  = 97
	tagInteger       = 98
	tagAtom          = 100
	tagTuple         = 104
	tagNil           = 106
	tagString        = 107
	tagList          = 108
	tagBig           = 110
	tagSmallAtom     = 115
	tagAtomUTF8      = 118
	tagSmallAtomUTF8 = 119 // the default from OTP 26
	tagVersion       = 131
)

// The atom for an absent field is every third term, so both directions know its
// usual encodings: as OTP 25 writes it, and as the first numbered form.
const (
	noValue         = "asn1_NOVALUE"
	plainNoValue    = "d\x00\x0c" + noValue
	numberedNoValue = "h\x01a\x01"

	numberedNoValueWord = tagTuple | 1<<8 | tagSmallInteger<<16 | 1<<24
)

// No numbered form stands for a boolean.
const (
	plainFalse = "d\x00\x05false"
	plainTrue  = "d\x00\x04true"
)

package erldist

// A form is one way to spell an atom, an alternative or a record. The plain form
// has the name and then every field. A numbered form, of megaco_compressed, has
// a number in place of the name, and leaves out what that number implies.
//
// The reader and the writer have one function for each record, whatever its
// form: the form's slots tell it which fields are in the message.
type form struct {
	symbol *symbol
	head   string // the bytes before the first field
	size   byte   // of its tuple
	fields int    // of the plain record
	at     [maxFields]slot

	// These are for numbered forms.
	mask, want shape     // it fits a record whose shape&mask == want
	constants  [2]string // the text of the first two fields, if their slots are constant
	inner      *form     // of the record in the last field, if its slot is nested
	saved      int64     // how many bytes shorter it is than the plain form
	next       *form     // another with the same number, and another size
}

const maxFields = 11 // of ServiceChangeParm

// number returns the constant of a field, which is a digit.
func (f *form) number(field int) int { return int(f.constants[field][0] - '0') }

// A slot says how a form holds a field. The lowest four bits are about the
// field, and if that is a list, the next four are about its items, and so on.
type slot uint16

const (
	copied    slot = 0 // in the message, and plain, as is all within it
	rewritten slot = 1 // in the message, and numbered if a form fits it

	implied  slot = 8           // the bit of those that follow, which are not in the message
	omitted       = implied     // asn1_NOVALUE, or a field of a later version
	isNull        = implied | 1 // NULL
	constant      = implied | 2 // a string, a list of one string, a number or a boolean
	nested        = implied | 3 // a record, of which only the fields are in the message
	empty         = implied | 4 // a list of no items
	sole          = implied | 5 // a list of one, of which only the item is in the message

	slotBits = 4
)

// items returns the slot of the items of a list.
func (s slot) items() slot { return s >> slotBits }

func (s slot) isSole() bool { return s&(1<<slotBits-1) == sole }

// A shape holds the facts about a record's fields by which the writer picks its
// numbered form. It needs only those that the rules for the record ask about.
type shape uint32

// missing is the fact that a field is absent. It also serves for an empty list, and for false.
func missing(field int, is bool) shape {
	if is {
		return 1 << field
	}
	return 0
}

// single is the fact that a field is a list of one item. Where
// the only field is a list of lists, that for field 1 is about its first item.
func single(field, length int) shape { return missing(maxFields+field, length == 1) }

func (f *form) fits(s shape) bool { return s&f.mask == f.want }

// require adds a fact that a record must have, or must not have, for the form to fit.
func (f *form) require(fact shape, holds bool) {
	f.mask |= fact
	if holds {
		f.want |= fact
	}
}

// initials is the number of groups that forms with a name are sorted into. PropertyParm has 50 of them.
const initials = 32

func initialOf(name string) byte { return name[0] % initials }

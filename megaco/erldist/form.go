package erldist

// A form is one way to spell an atom, an alternative or a record. The plain form has the name and
// then every field. A numbered form, from megaco_compressed, has a number in place of the name, and
// leaves out the fields that the number implies.
type form struct {
	symbol *symbol
	head   string          // the encoded bytes before the first field
	size   byte            // the number of elements of its tuple
	fields int             // the number of fields of the plain record
	field  [maxFields]slot // how the form holds each of those fields

	// The rest is only for numbered forms.
	mask, want shape     // the form fits a record if shape&mask == want
	constants  [2]string // the text of the first two fields, if their slots are constant
	inner      *form     // the form of the record in the last field, if that slot is nested
	saved      int64     // how many bytes shorter it is than the plain form
	next       *form     // another form with the same number, but another size
}

// maxFields is the number of fields of the largest record, ServiceChangeParm.
const maxFields = 11

// number returns the constant of a field as a number. The rules imply only numbers of one digit.
func (f *form) number(field int) int { return int(f.constants[field][0] - '0') }

// A slot says how a form holds a field. The lowest four bits describe the field itself. If the field
// is a list, the next four bits describe its items, and so on for lists of lists.
type slot uint16

const (
	// In these slots, the field is in the message.
	copied    slot = 0 // as a plain term, with only plain terms inside it
	rewritten slot = 1 // in a numbered form if one fits, and otherwise as a plain term

	// In the slots that have the bit implied, the form says what the field is.
	implied   slot = 8
	omitted        = implied     // asn1_NOVALUE, or a field that only a later version has
	isNull         = implied | 1 // NULL
	constant       = implied | 2 // a fixed string, list of one string, number or boolean
	nested         = implied | 3 // a record whose fields are in the message, but not its name
	empty          = implied | 4 // an empty list
	singleton      = implied | 5 // a list of one item; the item is in the message, but not the list

	slotBits = 4
)

// items returns the slot of the items of a list.
func (s slot) items() slot { return s >> slotBits }

// isSingleton reports whether the form implies a list of exactly one item.
func (s slot) isSingleton() bool { return s&(1<<slotBits-1) == singleton }

// A shape is a set of facts about the fields of a record, by which the writer picks a numbered form.
// Bit i says that field i is absent, and bit maxFields+i that it is a list of one item. The writer
// needs to give only the facts that some rule for that record depends on.
type shape uint32

// missing returns the fact that a field is absent, if isMissing is true. The same fact stands for an empty
// list, and for a boolean that is false.
func missing(field int, isMissing bool) shape {
	if isMissing {
		return 1 << field
	}
	return 0
}

// single returns the fact that a field is a list of one item, if length is 1. In a record whose only
// field is a list of lists, the fact for field 1 describes the first inner list.
func single(field, length int) shape { return missing(maxFields+field, length == 1) }

// fits reports whether the form can be used for a record of the shape s.
func (f *form) fits(s shape) bool { return s&f.mask == f.want }

// require makes the form fit only records for which fact is as holds says.
func (f *form) require(fact shape, holds bool) {
	f.mask |= fact
	if holds {
		f.want |= fact
	}
}

// initials is the number of groups in symbol.named. Grouping keeps the search short: PropertyParm has
// 50 forms that imply a name.
const initials = 32

// initialOf returns the group of a name, which depends on its first letter in either case.
func initialOf(name string) byte { return name[0] % initials }

package table

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// valueSeparator stands between the values of a path that has several. No spreadsheet splits cells at it.
const valueSeparator = '|'

// A cell collects the text of the values that a column's path leads to. One cell is reused for all columns.
type cell struct {
	text     []byte
	values   int  // how many values the text has
	isNumber bool // whether the text is meant as a number
	isSafe   bool // whether the text is known to need neither quotes nor an apostrophe

	limit    int                 // on the length of text
	tooLarge error               // the error for text beyond the limit
	streamed *interpret.Streamed // the message, if it is streamed

	octets []byte // a copy of the current value's Data, for functions that take a slice
	json   []byte // the buffer in which a streamed message collects its JSON
}

func (c *cell) reset() {
	c.text = c.text[:0]
	c.values = 0
	c.isNumber = false
	c.isSafe = false
}

// Write adds a part of a value's JSON.
func (c *cell) Write(text []byte) (int, error) {
	c.text = append(c.text, text...)
	return len(text), c.checkSize()
}

func (c *cell) checkSize() error {
	if len(c.text) > c.limit {
		return c.tooLarge
	}
	return nil
}

// add adds a value in the format f, which may be nil. If the value does not fit the
// format, it is added without it, and mismatch says why. That is only a warning.
func (c *cell) add(v *schema.Value, f *format) (mismatch, err error) {
	if c.values > 0 {
		c.text = append(c.text, valueSeparator)
	}
	c.values++
	c.isSafe = false
	switch {
	case f == nil:
		err = c.addPlain(v)
	case f.append == nil:
		err = c.addJSON(v)
	default:
		mismatch, err = c.addFormatted(v, f)
	}
	if err != nil {
		return nil, err
	}
	return mismatch, c.checkSize()
}

// addFormatted is add for a format that has an append function.
func (c *cell) addFormatted(v *schema.Value, f *format) (mismatch, err error) {
	if inner := interpret.Contained(v); inner != nil && f.accepts == nil {
		v = inner
	}
	// A format for particular types looks through CHOICEs.
	for f.accepts != nil && v.Type.Kind == schema.Choice && v.Items() != nil && v.Items()[0].Present() {
		v = valuepath.Held(&v.Items()[0])
	}
	if f.accepts != nil && !f.accepts(v.Type) {
		return kindError(v.Type.Kind), c.addPlain(v)
	}

	c.octets = append(c.octets[:0], v.Data()...)
	text, mismatch := f.append(c.text, v, c.octets)
	switch {
	case mismatch == nil:
		c.text = text
		c.isNumber = f.name == "number"
		c.isSafe = f.isSafe && c.values == 1
	case isString(v.Type) && v.Type.Kind != schema.Text:
		// Without the prefix, hex could pass for the digits that were asked for.
		c.text = append(c.text, "0x"...)
		c.text = hex.AppendEncode(c.text, c.octets)
	default:
		err = c.addPlain(v)
	}
	return mismatch, err
}

// appendSimple is a fast path that appends v straight to the line. It handles a number, and a
// short string whose text needs no quoting. If it reports false, the caller must drop what it appended.
func (c *cell) appendSimple(line []byte, v *schema.Value, f *format) (_ []byte, isSimple bool) {
	const maxOctets = 64
	if f == nil {
		number, isSmall := v.SmallInt()
		if v.Type.Kind != schema.Integer || !isSmall {
			return line, false
		}
		return strconv.AppendInt(line, number, 10), true
	}
	data := v.Data()
	if !isOctets(v.Type) || f.accepts == nil || len(data) > maxOctets || !f.isSafe && !f.mayBeTelephone {
		return line, false
	}
	start := len(line)
	c.octets = append(c.octets[:0], data...)
	line, mismatch := f.append(line, v, c.octets)
	return line, mismatch == nil && (f.isSafe || isTelephone(line[start:]) || isDigits(line[start:]))
}

// A kindError is about a value of a kind that a format is not for.
type kindError schema.Kind

func (e kindError) Error() string { return "it is " + schema.Kind(e).String() }

// addPlain adds a value without a format. That is its JSON, except that a string has no quotes.
func (c *cell) addPlain(v *schema.Value) error {
	if inner := interpret.Contained(v); inner != nil {
		return c.addPlain(inner)
	}
	t := v.Type
	c.isNumber = t.Kind == schema.Integer || t.Kind == schema.Real
	number, isSmall := v.SmallInt()
	switch {
	case t.Kind == schema.Integer && isSmall:
		c.text = strconv.AppendInt(c.text, number, 10)
		c.isSafe = c.values == 1
	case t.Kind == schema.Enumerated && t.Enum.Knows(v.N()):
		c.text = append(c.text, t.Enum.Name(v.N())...)
	case t.Kind == schema.Text && isPrintable(v.Data()), t.Kind == schema.OID, t.Kind == schema.RelativeOID:
		c.text = append(c.text, v.Data()...)
	case t.Kind == schema.Text:
		c.text = strconv.AppendQuote(c.text, v.Data())
	case t.IsHexInJSON(), t.Kind == schema.BitString && (v.N()%8 == 0 || t.BitsInJSON() >= 0):
		c.octets = append(c.octets[:0], v.Data()...)
		c.text = hex.AppendEncode(c.text, c.octets)
	default:
		return c.addJSON(v)
	}
	return nil
}

// addJSON adds the JSON of a value.
func (c *cell) addJSON(v *schema.Value) (err error) {
	if c.streamed == nil {
		c.text, err = interpret.AppendJSON(c.text, v)
		return err
	}
	if c.json == nil {
		c.json = make([]byte, 0, 64<<10)
	}
	return c.streamed.WritePart(c, c.json, v)
}

// appendTo appends the cell to a line of CSV, with any quoting that it needs.
func (c *cell) appendTo(line []byte, f *format, forSpreadsheet bool) []byte {
	if forSpreadsheet && !c.isNumber && mayPassForNumber(c.text) {
		// The formula ="0123" makes a spreadsheet keep the digits as text.
		line = append(line, `"=""`...)
		line = append(line, c.text...)
		return append(line, `"""`...)
	}
	// A telephone number needs no apostrophe: a plus sign before digits is harmless as a formula.
	if c.isSafe || f != nil && f.mayBeTelephone && isTelephone(c.text) {
		return append(line, c.text...)
	}
	return csvtable.AppendCell(line, c.text)
}

// isTelephone reports whether text is a plus sign and digits.
func isTelephone(text []byte) bool {
	return len(text) > 1 && text[0] == '+' && isDigits(text[1:])
}

func isDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}

// mayPassForNumber reports whether a spreadsheet may read text as a number or a date.
// Such text has no quotes, so it is safe inside a string in a formula.
func mayPassForNumber(text []byte) bool {
	const longestInFormula = 255
	return len(text) > 0 && len(text) <= longestInFormula && len(bytes.Trim(text, "0123456789eE+-.:/")) == 0
}

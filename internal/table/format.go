package table

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A format says how to show a value whose meaning ASN.1 does not give, such as packed digits.
type format struct {
	name    string
	aliases []string // in lower case, and without - and _

	// accepts reports whether the format applies to a type. It then also applies to a CHOICE
	// or a list of that type. If accepts is nil, the format applies to any value as a whole.
	accepts func(*schema.Type) bool

	// isSafe says that the format's text never needs quotes in CSV, and never begins like a formula.
	isSafe bool

	// mayBeTelephone says that the text may be a plus sign and digits, which then get no apostrophe.
	mayBeTelephone bool

	// append appends the text of v, whose Data is in octets. An error means that v does
	// not fit the format. The field is nil for the format json.
	append func(text []byte, v *schema.Value, octets []byte) ([]byte, error)
}

// formats lists every format, in the order of the help text.
var formats = []*format{
	{name: "tbcd", aliases: []string{"tbcdstring"}, accepts: isOctets, isSafe: true, append: infallible(telecom.AppendDecodeTBCD)},
	{name: "bcd", aliases: []string{"bcdstring"}, accepts: isOctets, isSafe: true, append: infallible(telecom.AppendDecodeBCD)},
	{
		name: "address", aliases: []string{"addressstring", "isdnaddressstring", "isdn", "msisdn", "e164"},
		accepts: isOctets, mayBeTelephone: true, append: appendAddress,
	},
	{name: "plmn", aliases: []string{"plmnid", "plmnidentity"}, accepts: isOctets, isSafe: true, append: appendPLMN},
	{name: "timestamp", aliases: []string{"time", "datetime"}, accepts: isString, isSafe: true, append: appendTimestamp},
	{name: "ip", aliases: []string{"ipaddress", "ipv4", "ipv6"}, accepts: isString, append: appendIP},
	{name: "text", aliases: []string{"string", "ascii", "utf8"}, accepts: isString, append: appendText},
	{name: "hex", accepts: isString, isSafe: true, append: infallible(hex.AppendEncode)},
	{name: "number", aliases: []string{"int", "integer"}, accepts: isNumeric, isSafe: true, append: appendNumber},
	{name: "name", isSafe: true, append: appendName},
	{name: "json"},
}

// FormatNames lists the formats, for help texts.
func FormatNames() string {
	return strings.Join(formatNames(), ", ")
}

func formatNames() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// formatNamed returns the format that has a name or an alias. For the empty name it returns nil.
func formatNamed(name string) (*format, error) {
	if name == "" {
		return nil, nil
	}
	folded := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	for _, f := range formats {
		if f.name == folded || slices.Contains(f.aliases, folded) {
			return f, nil
		}
	}
	return nil, fmt.Errorf("there is no format %s (there are %s)%s", name, FormatNames(), spelling.Suggest(name, formatNames()))
}

// suitsAny reports whether the format is for one of the types, or for one of their alternatives.
func (f *format) suitsAny(types []*schema.Type) bool {
	types = slices.Clone(types)
	for i := 0; i < len(types); i++ {
		if f.accepts(types[i]) {
			return true
		}
		for _, alternative := range types[i].Fields {
			if types[i].Kind == schema.Choice && !slices.Contains(types, alternative.Type) {
				types = append(types, alternative.Type)
			}
		}
	}
	return false
}

// memberAdvice returns advice for a path that ends at a record. It names the members that the format applies to.
func (f *format) memberAdvice(types []*schema.Type) string {
	var names []string
	for _, t := range types {
		for _, member := range t.Fields {
			if f.accepts(member.Type) && !slices.Contains(names, member.Name) {
				names = append(names, member.Name)
			}
		}
	}
	if names == nil {
		return ""
	}
	const maxNamed = 4
	return "; go on to a member, such as " + strings.Join(names[:min(len(names), maxNamed)], " or ")
}

func isOctets(t *schema.Type) bool {
	return t.Kind == schema.OctetString
}

func isString(t *schema.Type) bool {
	return isOctets(t) || t.Kind == schema.BitString || t.Kind == schema.Text || t.Kind == schema.Open && !t.IsSelected()
}

func isNumeric(t *schema.Type) bool {
	return isOctets(t) || t.Kind == schema.BitString || t.Kind == schema.Integer || t.Kind == schema.Enumerated
}

// infallible adapts a function that accepts any octets to the signature of format.append.
func infallible(appendTo func(text, octets []byte) []byte) func([]byte, *schema.Value, []byte) ([]byte, error) {
	return func(text []byte, _ *schema.Value, octets []byte) ([]byte, error) {
		return appendTo(text, octets), nil
	}
}

func appendAddress(text []byte, _ *schema.Value, octets []byte) ([]byte, error) {
	return telecom.AppendDecodeAddress(text, octets)
}

func appendPLMN(text []byte, v *schema.Value, octets []byte) ([]byte, error) {
	if len(octets) != 3 {
		return text, fmt.Errorf("a PLMN has 3 octets, and this has %d", len(octets))
	}
	plmn, err := interpret.ReadPLMN(v.Type, [3]byte(octets))
	if err != nil {
		return text, err
	}
	return plmn.AppendText(text)
}

// appendIP appends an IP address. A transport layer address may have both an IPv4 and an IPv6 one.
func appendIP(text []byte, v *schema.Value, octets []byte) ([]byte, error) {
	if v.Type.Kind == schema.Text { // a charging record may have its address as text
		if _, err := netip.ParseAddr(v.Data()); err != nil {
			return text, errors.New("it is no IP address")
		}
		return append(text, octets...), nil
	}
	v4, v6, err := telecom.DecodeTransportAddress(asn1.BitString{Bytes: octets, Len: interpret.BitLength(v)})
	if err != nil {
		return text, fmt.Errorf("an IP address has 32 or 128 bits, or 160 for both, and this has %d", interpret.BitLength(v))
	}
	text = v4.AppendTo(text) // the zero Addr appends nothing
	if v4.IsValid() && v6.IsValid() {
		text = append(text, valueSeparator)
	}
	return v6.AppendTo(text), nil
}

func appendText(text []byte, v *schema.Value, octets []byte) ([]byte, error) {
	if !isPrintable(v.Data()) {
		return text, errors.New("it is not printable UTF-8")
	}
	return append(text, octets...), nil
}

// isPrintable reports whether text can be shown as it is, with no effect on a terminal.
func isPrintable(text string) bool {
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' && r != '\r' }
	return utf8.ValidString(text) && !strings.ContainsFunc(text, isControl)
}

// appendNumber appends a number. It reads a string, such as a TAC or a cell identity, as an unsigned one.
func appendNumber(text []byte, v *schema.Value, octets []byte) ([]byte, error) {
	const maxOctets = 32
	unusedBits := -interpret.BitLength(v) & 7 // in the last octet
	switch {
	case v.Type.Kind == schema.Integer:
		return append(text, v.Int().String()...), nil
	case v.Type.Kind == schema.Enumerated:
		return strconv.AppendInt(text, v.N(), 10), nil
	case len(octets) == 0 || len(octets) > maxOctets:
		return text, fmt.Errorf("a number has 1 to %d octets, and this has %d", maxOctets, len(octets))
	case len(octets) <= 8:
		var word [8]byte
		copy(word[8-len(octets):], octets)
		return strconv.AppendUint(text, binary.BigEndian.Uint64(word[:])>>unusedBits, 10), nil
	default:
		n := new(big.Int).SetBytes(octets)
		return n.Rsh(n, uint(unusedBits)).Append(text, 10), nil
	}
}

// appendName appends the name of a CHOICE's alternative. For any other value it appends the name of its type.
func appendName(text []byte, v *schema.Value, _ []byte) ([]byte, error) {
	switch t := v.Type; {
	case t.Kind == schema.Choice && v.N() >= 0:
		return append(text, t.Fields[v.N()].Name...), nil
	case t.Kind == schema.Choice, t.IsSelected():
		return text, errors.New("the specification does not know it")
	case t.Definition() != nil:
		return append(text, t.Definition().Name...), nil
	default:
		return append(text, t.Kind.String()...), nil
	}
}

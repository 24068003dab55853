package interpret

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// maxDigitOctets is the size of the longest string that is read as digits.
const maxDigitOctets = 32

// packedDigits reads an OCTET STRING as decimal digits, two in each octet. It returns ""
// if the string is not packed in that way. ASN.1 does not say which strings are, so
// this goes by the conventional names of the field and of its types.
func packedDigits(field string, v *schema.Value) string {
	if v.Type.Kind != schema.OctetString || v.Data() == "" || len(v.Data()) > maxDigitOctets {
		return ""
	}
	data := asBytes(v.Data())

	// The names are joined, in lower case and without hyphens, for one search of them all.
	names := field
	for t := v.Type.Definition(); t != nil; t = t.Base.Definition() {
		names += " " + t.Name
	}
	names = strings.ToLower(strings.ReplaceAll(names, "-", ""))
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(names, word) })
	}

	if mentions("plmn") && len(data) == 3 {
		plmn, err := ReadPLMN(v.Type, [3]byte(data))
		if err != nil {
			return ""
		}
		return "MCC " + plmn.MCC() + " MNC " + plmn.MNC()
	}
	if mentions("bcdstring") && !mentions("tbcd") {
		return telecom.DecodeBCD(data)
	}
	if mentions("addressstring", "msisdn") && !mentions("tbcd") {
		if address, err := telecom.DecodeAddress(data); err == nil {
			return address.String()
		}
	}
	if mentions("tbcd", "imsi", "imei", "msisdn") {
		return telecom.DecodeTBCD(data)
	}
	return ""
}

// ReadPLMN reads a PLMN that is a value of t. The standards order the digits of a three-digit
// MNC in two ways, and the name of the type says which applies. NGAP, S1AP and the other RAN
// protocols call it PLMN-Identity or PLMNIdentity. MAP and charging records call it PLMN-Id.
func ReadPLMN(t *schema.Type, octets [3]byte) (telecom.PLMN, error) {
	for t = t.Definition(); t != nil; t = t.Base.Definition() {
		if strings.EqualFold(t.Name, "PLMN-Identity") || strings.EqualFold(t.Name, "PLMNIdentity") {
			return telecom.PLMNFromRAN(octets)
		}
	}
	return telecom.PLMNFromNAS(octets)
}

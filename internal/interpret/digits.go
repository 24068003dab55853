package interpret

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// packedDigits reads an octet string as decimal digits, two to an octet, or
// returns nothing. ASN.1 does not say which strings are packed so: the names
// of the field and of its types do, by convention.
func packedDigits(field string, v *schema.Value) string {
	names := []string{field}
	for t := v.Type.Definition(); t != nil; t = t.Base.Definition() {
		names = append(names, t.Name)
	}
	called := func(words ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			name = strings.ToLower(strings.ReplaceAll(name, "-", ""))
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
		})
	}
	if v.Type.Kind != schema.OctetString || v.Data() == "" || len(v.Data()) > 32 {
		return ""
	}
	data := octets(v.Data())
	if called("plmn") && len(data) == 3 {
		plmn, err := ReadPLMN(v.Type, [3]byte(data))
		if err != nil {
			return ""
		}
		return "MCC " + plmn.MCC() + " MNC " + plmn.MNC()
	}
	if called("bcdstring") && !called("tbcd") {
		return telecom.DecodeBCD(data)
	}
	if called("addressstring", "msisdn") && !called("tbcd") {
		if address, err := telecom.DecodeAddress(data); err == nil {
			return address.String()
		}
	}
	if called("tbcd", "imsi", "imei", "msisdn") {
		return telecom.DecodeTBCD(data)
	}
	return ""
}

// ReadPLMN reads a value of t in the order that its standard has for a three-digit MNC. NGAP, S1AP
// and all their kin call the type PLMN-Identity, however they spell it. MAP and charging records call it PLMN-Id.
func ReadPLMN(t *schema.Type, octets [3]byte) (telecom.PLMN, error) {
	for t = t.Definition(); t != nil; t = t.Base.Definition() {
		if strings.EqualFold(t.Name, "PLMN-Identity") || strings.EqualFold(t.Name, "PLMNIdentity") {
			return telecom.PLMNFromRAN(octets)
		}
	}
	return telecom.PLMNFromNAS(octets)
}

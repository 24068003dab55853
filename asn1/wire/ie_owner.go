package wire

import (
	"slices"
	"sync"
)

// A decoder learns the path of an error only while the failed calls return, and a missing IE does
// not make them fail. So the error for [asn1.RequireIEs] cannot have a full path. It names the type
// that should have had the IE instead, which this file looks up in the [JSONTable].

// ownerNames caches the result of findOwner for each *IESet that has lacked an IE.
var ownerNames sync.Map

// qualifiedName returns the name of an IE of the set, as in "Cause of ErrorIndication".
func (s *IESet) qualifiedName(slot uint8) string {
	ie := &s.IEs[slot]
	owner, isKnown := ownerNames.Load(s)
	if !isKnown {
		owner, _ = ownerNames.LoadOrStore(s, s.findOwner())
	}
	if owner == "" {
		return ie.Name
	}
	return ie.Name + " of " + owner.(string)
}

// findOwner returns the name of the type that has the set's IEs as a member. It returns "" unless
// there is exactly one such type, and for code that v1.0.0 generated.
func (s *IESet) findOwner() string {
	var owners []string
	for _, value := range tablesByPackage.Range {
		table := value.(*JSONTable)
		holdsSet := func(m jsonMember) bool { return m.t != nil && m.t.kind == "ies" && table.ref(m.t, 0) == s }
		for _, d := range table.descriptions() {
			if d.line.kind == "record" && slices.ContainsFunc(d.line.members, holdsSet) {
				owners = append(owners, d.name)
			}
		}
	}
	if len(owners) != 1 {
		return ""
	}
	return owners[0]
}

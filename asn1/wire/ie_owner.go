package wire

import (
	"slices"
	"sync"
)

// A decoder learns the path to a fault only as that fault unwinds it, and a missing IE
// does not stop it. So the error names the type that has the IE, which the [JSONTable] knows.

// ownerNames has the result of findOwner for each *IESet that has lacked an IE.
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

// findOwner returns the name of the type whose member holds the set's IEs. It is ""
// unless there is just one such type, and for code that v1.0.0 generated.
func (s *IESet) findOwner() string {
	var owners []string
	for _, value := range tablesByPackage.Range {
		table := value.(*JSONTable)
		holdsSet := func(m jsonMember) bool { return m.t != nil && m.t.form == "ies" && table.ref(m.t, 0) == s }
		for _, d := range table.descriptions() {
			if d.line.form == "record" && slices.ContainsFunc(d.line.members, holdsSet) {
				owners = append(owners, d.name)
			}
		}
	}
	if len(owners) != 1 {
		return ""
	}
	return owners[0]
}

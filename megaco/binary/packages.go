package binary

import (
	"fmt"
	"maps"
	"slices"
)

// The IDs of the packages that version 3 added (H.248.1 E.14, E.15).
const (
	segmentationID          = 0x00a3
	notificationBehaviourID = 0x009a
)

// isReplaced reports whether one of the user's packages, more, replaces the built-in package base.
func isReplaced(base Package, more []Package) bool {
	// A user's dictionary may define these two under other names, so for them the same ID counts too.
	replacedByID := base.ID == segmentationID || base.ID == notificationBehaviourID
	hasID := func(p Package) bool { return p.ID == base.ID }
	return findPackage(more, base.Name) != nil || replacedByID && slices.ContainsFunc(more, hasID)
}

// basePackages returns the built-in packages: those of H.248.1 Annex E in version 3, and one of Erlang/OTP's.
func basePackages() []Package {
	// The IDs of tones: the DTMF digits, and the call progress tones.
	digits := map[string]int64{"da": 0x1a, "db": 0x1b, "dc": 0x1c, "dd": 0x1d, "ds": 0x20, "do": 0x21}
	for n := range int64(10) {
		digits[fmt.Sprint("d", n)] = 0x10 + n
	}
	progress := numberFrom(0x30, "dt", "rt", "bt", "ct", "sit", "wt", "prt", "cw", "cr")
	tones := map[string]int64{"*": 0}
	maps.Copy(tones, digits)
	maps.Copy(tones, progress)

	// Parameters that several events or signals share.
	toneList := enumeration("tl", 1, tones)
	toneID := enumeration("tid", 3, tones)
	toneDirection := func(id uint16) Item { return enumeration("btd", id, numberFrom(1, "ext", "int", "both")) }
	hook := []Item{
		enumeration("strict", 1, numberFrom(0, "exact", "state", "failWrong")),
		{Name: "init", ID: 2, Type: Boolean, Values: numberFrom(0, "false", "true")},
	}
	payloads := map[string]int64{ // RFC 3551, tables 4 and 5
		"PCMU": 0, "GSM": 3, "G723": 4, "LPC": 7, "PCMA": 8, "G722": 9, "QCELP": 12, "CN": 13, "MPA": 14,
		"G728": 15, "G729": 18, "CelB": 25, "JPEG": 26, "H261": 31, "MPV": 32, "MP2T": 33, "H263": 34,
	}

	rootProperties := []Item{
		integer("maxNumberOfContexts", 1), integer("maxTerminationsPerContext", 2),
		integer("normalMGExecutionTime", 3), integer("normalMGCExecutionTime", 4),
		integer("MGProvisionalResponseTimerValue", 5), integer("MGCProvisionalResponseTimerValue", 6),
		integer("MGCOriginatedPendingLimit", 7), integer("MGOriginatedPendingLimit", 8),
		// These four are of the package seg, which extends root. Erlang/OTP has them in root itself.
		integer("MGSegmentationTimerValue", 9), integer("MGCSegmentationTimerValue", 10),
		integer("MGMaxPDUSize", 11), integer("MGCMaxPDUSize", 12),
	}

	return []Package{
		{Name: "g", ID: 1, Events: []Item{
			newItem("cause", 1,
				enumeration("Generalcause", 1, numberFrom(1, "NR", "UR", "FT", "FP", "IW", "UN")),
				Item{Name: "Failurecause", ID: 2, Type: OctetString}),
			newItem("sc", 2,
				Item{Name: "SigID", ID: 1, Type: SignalName},
				enumeration("Meth", 2, numberFrom(1, "TO", "EV", "SD", "NC", "PI")),
				integer("SLID", 3), integer("RID", 4)),
		}},
		{Name: "root", ID: 2, Properties: rootProperties},
		{Name: "tonegen", ID: 3, Signals: []Item{newItem("pt", 1, toneList, integer("ind", 2), toneDirection(3))}},
		{Name: "tonedet", ID: 4, Events: []Item{
			newItem("std", 1, toneList, toneID),
			newItem("etd", 2, toneList, integer("dur", 2), toneID),
			newItem("ltd", 3, toneList, integer("dur", 2), toneID),
		}},
		{Name: "dg", ID: 5, Extends: "tonegen", Signals: toneItems(digits, toneDirection(1))},
		{Name: "dd", ID: 6, Extends: "tonedet", Events: append(toneItems(digits),
			newItem("ce", 4, Item{Name: "ds", ID: 1, Type: String}, enumeration("Meth", 3, numberFrom(1, "UM", "PM", "FM"))),
		)},
		{Name: "cg", ID: 7, Extends: "tonegen", Signals: toneItems(progress)},
		{Name: "cd", ID: 8, Extends: "tonedet", Events: toneItems(progress)},
		{Name: "al", ID: 9,
			Events: []Item{
				newItem("on", 4, hook...),
				newItem("of", 5, hook...),
				newItem("fl", 6, integer("mindur", 4), integer("maxdur", 5)),
			},
			Signals: []Item{newItem("ri", 2, integer("cad", 6), integer("freq", 7))},
		},
		{Name: "ct", ID: 10,
			Events:  []Item{newItem("cmp", 5, enumeration("res", 8, numberFrom(0, "failure", "success")))},
			Signals: []Item{newItem("ct", 3), newItem("rsp", 4)},
		},
		{Name: "nt", ID: 11,
			Properties: []Item{integer("jit", 7)},
			Events: []Item{
				newItem("netfail", 5, Item{Name: "cs", ID: 1, Type: String}),
				newItem("qualert", 6, integer("th", 1)),
			},
			Statistics: []Item{integer("dur", 1), integer("os", 2), integer("or", 3)},
		},
		{Name: "rtp", ID: 12, Extends: "nt",
			Events: []Item{newItem("pltrans", 1, enumeration("rtppltype", 1, payloads))},
			Statistics: []Item{
				integer("ps", 4), integer("pr", 5), {Name: "pl", ID: 6, Type: FixedPoint}, integer("jit", 7), integer("delay", 8),
			},
		},
		{Name: "tdmc", ID: 13, Extends: "nt", Properties: []Item{
			{Name: "ec", ID: 8, Type: Boolean},
			{Name: "gain", ID: 10, Type: Integer, Values: map[string]int64{"automatic": 0xffffffff}},
		}},
		{Name: "seg", ID: segmentationID, Properties: rootProperties},
		{Name: "nb", ID: notificationBehaviourID, Properties: []Item{integer("notreg", 1)}},
		{Name: "swb", ID: 0xfefe, Statistics: []Item{integer("fs", 0), integer("as", 1)}}, // Erlang/OTP's own
	}
}

// integer returns a property, a statistic or a parameter whose type is Integer.
func integer(name string, id uint16) Item { return Item{Name: name, ID: id, Type: Integer} }

// enumeration returns a parameter whose type is Enumeration.
func enumeration(name string, id uint16, values map[string]int64) Item {
	return Item{Name: name, ID: id, Type: Enumeration, Values: values}
}

// newItem returns an event or a signal that has these parameters.
func newItem(name string, id uint16, parameters ...Item) Item {
	return Item{Name: name, ID: id, Parameters: parameters}
}

// numberFrom gives consecutive numbers to the names, starting at first.
func numberFrom(first int64, names ...string) map[string]int64 {
	values := map[string]int64{}
	for i, name := range names {
		values[name] = first + int64(i)
	}
	return values
}

// toneItems returns one signal or event for each tone, with the tone's name and number.
func toneItems(tones map[string]int64, parameters ...Item) (items []Item) {
	for _, name := range slices.Sorted(maps.Keys(tones)) {
		items = append(items, newItem(name, uint16(tones[name]), parameters...))
	}
	return items
}

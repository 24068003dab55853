package text

import "github.com/busyhour/busyhour/megaco/internal/kit"

// A keyword is a token of H.248.1 B.2. No keyword is reserved, so the parser looks for one only where
// the grammar has one.
type keyword uint8

const (
	notKeyword keyword = iota
	kwAdd
	kwAnd
	kwAudit
	kwAuditCapability
	kwAuditValue
	kwAuthentication
	kwBoth
	kwBothway
	kwBrief
	kwBuffer
	kwContext
	kwContextAttr
	kwContextAudit
	kwContextList
	kwDelay
	kwDigitMap
	kwDisconnected
	kwDuration
	kwEmbed
	kwEmergency
	kwEmergencyOff
	kwEmergencyOffInOTP
	kwEmergencyValue
	kwEnd
	kwError
	kwEventBuffer
	kwEvents
	kwExternal
	kwFailover
	kwForced
	kwGraceful
	kwH221
	kwH223
	kwH226
	kwHandOff
	kwIEPS
	kwImmAckRequired
	kwImmediateNotify
	kwInactive
	kwInService
	kwIntByEvent
	kwIntBySigDescr
	kwInternal
	kwIntersignal
	kwIsolate
	kwIteration
	kwKeepActive
	kwLocal
	kwLocalControl
	kwLockStep
	kwLoopback
	kwMedia
	kwMegaco
	kwMethod
	kwMgcID
	kwMode
	kwModem
	kwModify
	kwMove
	kwMTP
	kwMux
	kwNeverNotify
	kwNotify
	kwNotifyCompletion
	kwNx64K
	kwObservedEvents
	kwOff
	kwOn
	kwOneway
	kwOnewayBoth
	kwOnewayExternal
	kwOnOff
	kwOr
	kwOtherReason
	kwOutOfService
	kwPackages
	kwPending
	kwPriority
	kwProfile
	kwReason
	kwReceiveOnly
	kwRegulatedNotify
	kwRemote
	kwReply
	kwReservedGroup
	kwReservedValue
	kwResetEvents
	kwRestart
	kwSegment
	kwSendOnly
	kwSendReceive
	kwServiceChange
	kwAddress
	kwIncomplete
	kwServices
	kwServiceStates
	kwSignalList
	kwSignals
	kwSignalType
	kwDirection
	kwRequestID
	kwStatistics
	kwStream
	kwSubtract
	kwSynchISDN
	kwTerminationState
	kwTest
	kwTimeOut
	kwTopology
	kwTransaction
	kwAck
	kwV18
	kwV22
	kwV22b
	kwV32
	kwV32b
	kwV34
	kwV76
	kwV90
	kwV91
	kwVersion
)

// spellings gives each keyword its long form, for the pretty style, and its short form, for the
// compact style. The values of the model's enumerations are the long forms, so this table converts those too.
var spellings = [...]struct{ long, short string }{
	kwAdd:               {"Add", "A"},
	kwAnd:               {"ANDLgc", "ANDLgc"},
	kwAudit:             {"Audit", "AT"},
	kwAuditCapability:   {"AuditCapability", "AC"},
	kwAuditValue:        {"AuditValue", "AV"},
	kwAuthentication:    {"Authentication", "AU"},
	kwBoth:              {"Both", "B"},
	kwBothway:           {"Bothway", "BW"},
	kwBrief:             {"Brief", "BR"},
	kwBuffer:            {"Buffer", "BF"},
	kwContext:           {"Context", "C"},
	kwContextAttr:       {"ContextAttr", "CT"},
	kwContextAudit:      {"ContextAudit", "CA"},
	kwContextList:       {"ContextList", "CLT"},
	kwDelay:             {"Delay", "DL"},
	kwDigitMap:          {"DigitMap", "DM"},
	kwDisconnected:      {"Disconnected", "DC"},
	kwDuration:          {"Duration", "DR"},
	kwEmbed:             {"Embed", "EM"},
	kwEmergency:         {"Emergency", "EG"},
	kwEmergencyOff:      {"EmergencyOff", "EGO"},
	kwEmergencyOffInOTP: {"EmergencyOffToken", "EGO"},
	kwEmergencyValue:    {"EmergencyValue", "EGV"},
	kwEnd:               {"END", "&"},
	kwError:             {"Error", "ER"},
	kwEventBuffer:       {"EventBuffer", "EB"},
	kwEvents:            {"Events", "E"},
	kwExternal:          {"External", "EX"},
	kwFailover:          {"Failover", "FL"},
	kwForced:            {"Forced", "FO"},
	kwGraceful:          {"Graceful", "GR"},
	kwH221:              {"H221", "H221"},
	kwH223:              {"H223", "H223"},
	kwH226:              {"H226", "H226"},
	kwHandOff:           {"HandOff", "HO"},
	kwIEPS:              {"IEPSCall", "IEPS"},
	kwImmAckRequired:    {"ImmAckRequired", "IA"},
	kwImmediateNotify:   {"ImmediateNotify", "NBIN"},
	kwInactive:          {"Inactive", "IN"},
	kwInService:         {"InService", "IV"},
	kwIntByEvent:        {"IntByEvent", "IBE"},
	kwIntBySigDescr:     {"IntBySigDescr", "IBS"},
	kwInternal:          {"Internal", "IT"},
	kwIntersignal:       {"Intersignal", "SPAIS"},
	kwIsolate:           {"Isolate", "IS"},
	kwIteration:         {"Iteration", "IR"},
	kwKeepActive:        {"KeepActive", "KA"},
	kwLocal:             {"Local", "L"},
	kwLocalControl:      {"LocalControl", "O"},
	kwLockStep:          {"LockStep", "SP"},
	kwLoopback:          {"Loopback", "LB"},
	kwMedia:             {"Media", "M"},
	kwMegaco:            {"MEGACO", "!"},
	kwMethod:            {"Method", "MT"},
	kwMgcID:             {"MgcIdToTry", "MG"},
	kwMode:              {"Mode", "MO"},
	kwModem:             {"Modem", "MD"},
	kwModify:            {"Modify", "MF"},
	kwMove:              {"Move", "MV"},
	kwMTP:               {"MTP", "MTP"},
	kwMux:               {"Mux", "MX"},
	kwNeverNotify:       {"NeverNotify", "NBNN"},
	kwNotify:            {"Notify", "N"},
	kwNotifyCompletion:  {"NotifyCompletion", "NC"},
	kwNx64K:             {"Nx64Kservice", "N64"},
	kwObservedEvents:    {"ObservedEvents", "OE"},
	kwOff:               {"OFF", "OFF"},
	kwOn:                {"ON", "ON"},
	kwOneway:            {"Oneway", "OW"},
	kwOnewayBoth:        {"OnewayBoth", "OWB"},
	kwOnewayExternal:    {"OnewayExternal", "OWE"},
	kwOnOff:             {"OnOff", "OO"},
	kwOr:                {"ORLgc", "ORLgc"},
	kwOtherReason:       {"OtherReason", "OR"},
	kwOutOfService:      {"OutOfService", "OS"},
	kwPackages:          {"Packages", "PG"},
	kwPending:           {"Pending", "PN"},
	kwPriority:          {"Priority", "PR"},
	kwProfile:           {"Profile", "PF"},
	kwReason:            {"Reason", "RE"},
	kwReceiveOnly:       {"ReceiveOnly", "RC"},
	kwRegulatedNotify:   {"RegulatedNotify", "NBRN"},
	kwRemote:            {"Remote", "R"},
	kwReply:             {"Reply", "P"},
	kwReservedGroup:     {"ReservedGroup", "RG"},
	kwReservedValue:     {"ReservedValue", "RV"},
	kwResetEvents:       {"ResetEventsDescriptor", "RSE"},
	kwRestart:           {"Restart", "RS"},
	kwSegment:           {"Segment", "SM"},
	kwSendOnly:          {"SendOnly", "SO"},
	kwSendReceive:       {"SendReceive", "SR"},
	kwServiceChange:     {"ServiceChange", "SC"},
	kwAddress:           {"ServiceChangeAddress", "AD"},
	kwIncomplete:        {"ServiceChangeInc", "SIC"},
	kwServices:          {"Services", "SV"},
	kwServiceStates:     {"ServiceStates", "SI"},
	kwSignalList:        {"SignalList", "SL"},
	kwSignals:           {"Signals", "SG"},
	kwSignalType:        {"SignalType", "SY"},
	kwDirection:         {"SPADirection", "SPADI"},
	kwRequestID:         {"SPARequestID", "SPARQ"},
	kwStatistics:        {"Statistics", "SA"},
	kwStream:            {"Stream", "ST"},
	kwSubtract:          {"Subtract", "S"},
	kwSynchISDN:         {"SynchISDN", "SN"},
	kwTerminationState:  {"TerminationState", "TS"},
	kwTest:              {"Test", "TE"},
	kwTimeOut:           {"TimeOut", "TO"},
	kwTopology:          {"Topology", "TP"},
	kwTransaction:       {"Transaction", "T"},
	kwAck:               {"TransactionResponseAck", "K"},
	kwV18:               {"V18", "V18"},
	kwV22:               {"V22", "V22"},
	kwV22b:              {"V22b", "V22b"},
	kwV32:               {"V32", "V32"},
	kwV32b:              {"V32b", "V32b"},
	kwV34:               {"V34", "V34"},
	kwV76:               {"V76", "V76"},
	kwV90:               {"V90", "V90"},
	kwV91:               {"V91", "V91"},
	kwVersion:           {"Version", "V"},
}

// keywordTableSize is about four times the number of spellings, so few lookups need a second probe.
const keywordTableSize = 1024

// A keywordSlot is an entry of the table keywords. An empty one holds notKeyword.
type keywordSlot struct {
	spelling string // in lower case
	keyword  keyword
}

// keywords is a hash table of all spellings, with linear probing.
// If two keywords share a spelling, the first one wins.
var keywords = func() (table [keywordTableSize]keywordSlot) {
	for k := notKeyword + 1; int(k) < len(spellings); k++ {
		for _, spelling := range []string{kit.Lower(spellings[k].long), kit.Lower(spellings[k].short)} {
			i := hash(spelling)
			for table[i].keyword != notKeyword && table[i].spelling != spelling {
				i = (i + 1) % keywordTableSize
			}
			if table[i].keyword == notKeyword {
				table[i] = keywordSlot{spelling, k}
			}
		}
	}
	return table
}()

// hash returns the slot of keywords at which the search for word begins. The length and three letters
// are enough to tell most keywords apart. Letter case makes no difference.
func hash(word string) uint {
	n := len(word)
	first, middle, last := word[0]|kit.CaseBit, word[n/2]|kit.CaseBit, word[n-1]|kit.CaseBit
	return (uint(first)*149 + uint(middle)*23 + uint(last)*5 + uint(n)*67) % keywordTableSize
}

// shortKeywords maps each word of one or two letters straight to its keyword, with no comparison of
// strings. Most keywords of compact text are that short.
var shortKeywords = func() (table [2 << 10]keyword) {
	for k := len(spellings) - 1; k > 0; k-- { // backwards, so that the first keyword wins here too
		for _, s := range []string{spellings[k].long, spellings[k].short} {
			if len(s) <= 2 && kit.IsLetter(s[0]) {
				table[shortIndex(s)] = keyword(k)
			}
		}
	}
	return table
}()

// shortIndex returns the index in shortKeywords of a word of one or two letters. Bit 10 tells the two
// lengths apart. Below it are the low five bits of the first and the last letter, which are the same
// in upper and lower case.
func shortIndex(word string) int {
	return len(word)&1<<10 | int(word[0]&31)<<5 | int(word[len(word)-1]&31)
}

// keywordOf returns the keyword that word spells in any letter case, or notKeyword.
func keywordOf(word string) keyword {
	switch {
	case word == "":
		return notKeyword
	case len(word) <= 2 && kit.IsLetter(word[0]) && kit.IsLetter(word[len(word)-1]):
		return shortKeywords[shortIndex(word)]
	}
	for i := hash(word); ; i = (i + 1) % uint(len(keywords)) {
		if slot := &keywords[i]; slot.keyword == notKeyword || equalsLower(word, slot.spelling) {
			return slot.keyword
		}
	}
}

// equalsLower reports whether word equals lower, ignoring letter case. word must consist of safe
// characters, because setting the case bit would make some control characters look like digits.
func equalsLower(word, lower string) bool {
	if len(word) != len(lower) {
		return false
	}
	for i := range len(word) {
		if word[i]|kit.CaseBit != lower[i] {
			return false
		}
	}
	return true
}

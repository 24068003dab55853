package text

import "github.com/busyhour/busyhour/megaco/internal/kit"

// A keyword is a token of H.248.1 B.2. None is reserved, so the parser asks for
// one only where the grammar has one. The model's enumerations have the long
// spellings as their values.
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

// keywords is an open hash table of the spellings, in lower case.
var keywords = func() (table [1024]struct {
	spelling string
	keyword  keyword
}) {
	for k, s := range spellings[1:] {
		for _, spelling := range []string{kit.Lower(s.long), kit.Lower(s.short)} {
			i := hash(spelling)
			for table[i].keyword != notKeyword && table[i].spelling != spelling {
				i = (i + 1) % uint(len(table))
			}
			if table[i].keyword == notKeyword {
				table[i].spelling, table[i].keyword = spelling, keyword(k+1)
			}
		}
	}
	return table
}()

// hash needs only a word's length and three of its letters to tell most keywords apart.
func hash(word string) uint {
	n := len(word)
	return (uint(word[0]|0x20)*149 + uint(word[n/2]|0x20)*23 + uint(word[n-1]|0x20)*5 + uint(n)*67) % 1024
}

// shortKeywords has those of one or two letters, which compact text is made of, with no need to compare.
var shortKeywords = func() (table [2 << 10]keyword) {
	for k := len(spellings) - 1; k > 0; k-- {
		for _, s := range []string{spellings[k].long, spellings[k].short} {
			if len(s) <= 2 && kit.IsLetter(s[0]) {
				table[shortIndex(s)] = keyword(k)
			}
		}
	}
	return table
}()

func shortIndex(word string) int {
	return len(word)&1<<10 | int(word[0]&31)<<5 | int(word[len(word)-1]&31)
}

// keywordOf returns the keyword that word spells, in any case.
func keywordOf(word string) keyword {
	switch {
	case word == "":
		return notKeyword
	case len(word) <= 2 && kit.IsLetter(word[0]) && kit.IsLetter(word[len(word)-1]):
		return shortKeywords[shortIndex(word)]
	}
	for i := hash(word); ; i = (i + 1) % uint(len(keywords)) {
		if slot := &keywords[i]; slot.keyword == notKeyword || spells(word, slot.spelling) {
			return slot.keyword
		}
	}
}

// spells reports whether word, which is of safe characters, is lower in any case.
func spells(word, lower string) bool {
	if len(word) != len(lower) {
		return false
	}
	for i := range len(word) {
		if word[i]|0x20 != lower[i] {
			return false
		}
	}
	return true
}

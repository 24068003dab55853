package erldist

// A symbol is an atom that messages are made of: the name of a record, of an
// alternative of a CHOICE, or of an item of an enumeration.
type symbol struct {
	name   string
	fields [versions]int // how many fields follow the name, in each version; 0 for an atom alone

	// loadRules fills in the rest. The numbered forms are in three groups, each in the order of the rules.
	plain    [versions]*form
	numbered [versions][]*form  // those that are in neither of the next two groups
	outer    [versions][]*form  // those that also stand for the record in the last field
	named    *[initials][]*form // those that imply a constant, indexed by initialOf that constant

	// The reader recognises the head of a plain record by comparing three words, which may overlap.
	// If the head is too short or too long for that, the words stay zero, which matches no tuple.
	headLength int
	middleAt   int
	headWords  [3]uint64 // the first word, with 0 for the tuple's size; the word at middleAt; the last word
}

// versions is the number of versions of H.248.1 that OTP has records for.
const versions = 3

// plainOfSize returns the plain form of any version that is a tuple of that size, or nil.
func (s *symbol) plainOfSize(size byte) *form {
	for _, f := range &s.plain {
		if f.size == size {
			return f
		}
	}
	return nil
}

// symbols holds every symbol by its name. The functions below add to it as the package is initialised.
var symbols = map[string]*symbol{}

// versionedRecord defines a record that has more fields in later versions.
func versionedRecord(name string, v1, v2, v3 int) *symbol {
	s := &symbol{name: name, fields: [versions]int{v1, v2, v3}}
	symbols[name] = s
	return s
}

// record defines a record that has the same fields in every version.
func record(name string, fields int) *symbol { return versionedRecord(name, fields, fields, fields) }

// choice defines an alternative of a CHOICE. It is like a record of one field.
func choice(name string) *symbol { return record(name, 1) }

// atom defines an atom that stands alone.
func atom(name string) *symbol { return record(name, 0) }

// defineAll defines a symbol for each name.
func defineAll(define func(string) *symbol, names ...string) []*symbol {
	list := make([]*symbol, len(names))
	for i, name := range names {
		list[i] = define(name)
	}
	return list
}

var atomNull = atom("NULL")

// The symbols of each enumeration. Each list is in the order of the matching list in package kit,
// so one index serves for both.
var (
	requestChoices = defineAll(choice,
		"addReq", "moveReq", "modReq", "subtractReq",
		"auditCapRequest", "auditValueRequest", "notifyReq", "serviceChangeReq")
	replyChoices = defineAll(choice,
		"addReply", "moveReply", "modReply", "subtractReply",
		"auditCapReply", "auditValueReply", "notifyReply", "serviceChangeReply")
	notifyChoices = defineAll(choice, "notifyImmediate", "notifyRegulated", "neverNotify")
	logicChoices  = defineAll(choice, "andAUDITSelect", "orAUDITSelect")

	auditAtoms = defineAll(atom, "muxToken", "modemToken", "mediaToken", "eventsToken", "signalsToken",
		"digitMapToken", "statsToken", "observedEventsToken", "packagesToken", "eventBufferToken")
	modemAtoms      = defineAll(atom, "v18", "v22", "v22bis", "v32", "v32bis", "v34", "v90", "v91", "synchISDN")
	methodAtoms     = defineAll(atom, "failover", "forced", "graceful", "restart", "disconnected", "handOff")
	completionAtoms = defineAll(atom, "onTimeOut", "onInterruptByEvent", "onInterruptByNewSignalDescr",
		"otherReason", "onIteration")
	flowAtoms       = defineAll(atom, "bothway", "isolate", "oneway", "onewayexternal", "onewayboth")
	modeAtoms       = defineAll(atom, "sendOnly", "recvOnly", "sendRecv", "inactive", "loopBack")
	bufferAtoms     = defineAll(atom, "off", "lockStep")
	stateAtoms      = defineAll(atom, "test", "outOfSvc", "inSvc")
	muxAtoms        = defineAll(atom, "h221", "h223", "h226", "v76", "nx64k")
	signalTypeAtoms = defineAll(atom, "brief", "onOff", "timeOut")
	directionAtoms  = defineAll(atom, "internal", "external", "both")
	comparisonAtoms = defineAll(atom, "greaterThan", "smallerThan", "unequalTo")
	booleanAtoms    = defineAll(atom, "false", "true")
	nullAtoms       = []*symbol{atomNull}
)

// The records. Each mirrors a SEQUENCE of the ASN.1. It is a tuple of its name and all its fields,
// including the absent ones. The comments give the fields with their indexes in form.field.
// A record of an older version has only the first few of them.
var (
	// 0 context ID, 1 error, 2 context properties, 3 commands
	recActionReply = record("ActionReply", 4)
	// 0 context ID, 1 context properties, 2 context audit, 3 commands
	recActionRequest = record("ActionRequest", 4)
	// 0 terminations, 1 descriptors
	recAmmRequest = record("AmmRequest", 2)
	// 0 terminations, 1 descriptors
	recAmmsReply = record("AmmsReply", 2)
	// 0 whole descriptors, 1 parts
	recAuditDescriptor = versionedRecord("AuditDescriptor", 1, 2, 2)
	// 0 termination, 1 audit, 2 list of terminations
	recAuditRequest = versionedRecord("AuditRequest", 2, 2, 3)
	// 0 termination, 1 descriptors
	recAuditResult = record("AuditResult", 2)
	// 0 SPI, 1 sequence number, 2 data
	recAuthenticationHeader = record("AuthenticationHeader", 3)
	// 0 command, 1 optional, 2 wildcard reply
	recCommandRequest = record("CommandRequest", 3)
	// 0 topology, 1 emergency, 2 priority, 3 IEPS, 4 attributes, 5 select by priority, 6 select by emergency,
	// 7 select by IEPS, 8 logic
	recContextAttrAuditRequest = versionedRecord("ContextAttrAuditRequest", 3, 3, 9)
	// 0 priority, 1 emergency, 2 topology, 3 IEPS, 4 attributes, 5 contexts
	recContextRequest = versionedRecord("ContextRequest", 3, 3, 6)
	// 0 name, 1 value
	recDigitMapDescriptor = record("DigitMapDescriptor", 2)
	// 0 start timer, 1 short timer, 2 long timer, 3 body, 4 duration timer
	recDigitMapValue = versionedRecord("DigitMapValue", 4, 5, 5)
	// 0 name, 1 port
	recDomainName = record("DomainName", 2)
	// 0 code, 1 text
	recErrorDescriptor = record("ErrorDescriptor", 2)
	// 0 name, 1 values, 2 relation
	recEventParameter = record("EventParameter", 3)
	// 0 name, 1 stream, 2 parameters
	recEventSpec = record("EventSpec", 3)
	// 0 request ID, 1 events
	recEventsDescriptor = record("EventsDescriptor", 2)
	// 0 address, 1 port
	recIP4Address = record("IP4Address", 2)
	// 0 address, 1 port
	recIP6Address = record("IP6Address", 2)
	// 0 name
	recIndAudDigitMapDescriptor = record("IndAudDigitMapDescriptor", 1)
	// 0 name, 1 stream
	recIndAudEventBufferDescriptor = record("IndAudEventBufferDescriptor", 2)
	// 0 request ID, 1 name, 2 stream
	recIndAudEventsDescriptor = record("IndAudEventsDescriptor", 3)
	// 0 mode, 1 reserve value, 2 reserve group, 3 properties, 4 select by mode
	recIndAudLocalControlDescriptor = versionedRecord("IndAudLocalControlDescriptor", 4, 4, 5)
	// 0 session, 1 lines
	recIndAudLocalRemoteDescriptor = record("IndAudLocalRemoteDescriptor", 2)
	// 0 termination state, 1 streams
	recIndAudMediaDescriptor = record("IndAudMediaDescriptor", 2)
	// 0 name, 1 version
	recIndAudPackagesDescriptor = record("IndAudPackagesDescriptor", 2)
	// 0 name, 1 property to select by
	recIndAudPropertyParm = versionedRecord("IndAudPropertyParm", 1, 1, 2)
	// 0 ID, 1 signal
	recIndAudSeqSigList = record("IndAudSeqSigList", 2)
	// 0 name, 1 stream, 2 request ID
	recIndAudSignal = versionedRecord("IndAudSignal", 2, 2, 3)
	// 0 name
	recIndAudStatisticsDescriptor = record("IndAudStatisticsDescriptor", 1)
	// 0 ID, 1 parameters
	recIndAudStreamDescriptor = record("IndAudStreamDescriptor", 2)
	// 0 local control, 1 local, 2 remote, 3 statistic
	recIndAudStreamParms = versionedRecord("IndAudStreamParms", 3, 3, 4)
	// 0 properties, 1 buffering, 2 service state, 3 select by service state
	recIndAudTerminationStateDescriptor = versionedRecord("IndAudTerminationStateDescriptor", 3, 3, 4)
	// 0 mode, 1 reserve value, 2 reserve group, 3 properties
	recLocalControlDescriptor = record("LocalControlDescriptor", 4)
	// 0 sessions
	recLocalRemoteDescriptor = record("LocalRemoteDescriptor", 1)
	// 0 termination state, 1 streams
	recMediaDescriptor = record("MediaDescriptor", 2)
	// 0 authentication header, 1 message
	recMegacoMessage = record("MegacoMessage", 2)
	// 0 version, 1 MID, 2 body
	recMessage = record("Message", 3)
	// 0 types, 1 properties, 2 non-standard data
	recModemDescriptor = record("ModemDescriptor", 3)
	// 0 type, 1 terminations, 2 non-standard data
	recMuxDescriptor = record("MuxDescriptor", 3)
	// 0 terminations, 1 error
	recNotifyReply = record("NotifyReply", 2)
	// 0 terminations, 1 observed events, 2 error
	recNotifyRequest = record("NotifyRequest", 3)
	// 0 name, 1 stream, 2 parameters, 3 time
	recObservedEvent = record("ObservedEvent", 4)
	// 0 request ID, 1 events
	recObservedEventsDescriptor = record("ObservedEventsDescriptor", 2)
	// 0 name, 1 version
	recPackagesItem = record("PackagesItem", 2)
	// 0 name, 1 values, 2 relation
	recPropertyParm = record("PropertyParm", 3)
	// 0 events, 1 signals
	recRegulatedEmbeddedDescriptor = record("RegulatedEmbeddedDescriptor", 2)
	// 0 keep active, 1 digit map, 2 events, 3 signals, 4 notify behaviour, 5 reset events
	recRequestedActions = versionedRecord("RequestedActions", 4, 4, 6)
	// 0 name, 1 stream, 2 actions, 3 parameters
	recRequestedEvent = record("RequestedEvent", 4)
	// 0 request ID, 1 events
	recSecondEventsDescriptor = record("SecondEventsDescriptor", 2)
	// 0 keep active, 1 digit map, 2 signals, 3 notify behaviour, 4 reset events
	recSecondRequestedActions = versionedRecord("SecondRequestedActions", 3, 3, 5)
	// 0 name, 1 stream, 2 actions, 3 parameters
	recSecondRequestedEvent = record("SecondRequestedEvent", 4)
	// 0 transaction ID, 1 segment, 2 last segment
	recSegmentReply = record("SegmentReply", 3)
	// 0 ID, 1 signals
	recSeqSigList = record("SeqSigList", 2)
	// 0 method, 1 address, 2 version, 3 profile, 4 reason, 5 delay, 6 controller, 7 time, 8 non-standard data,
	// 9 info, 10 incomplete
	recServiceChangeParm = versionedRecord("ServiceChangeParm", 9, 10, 11)
	// 0 name, 1 version
	recServiceChangeProfile = record("ServiceChangeProfile", 2)
	// 0 terminations, 1 result
	recServiceChangeReply = record("ServiceChangeReply", 2)
	// 0 terminations, 1 parameters
	recServiceChangeRequest = record("ServiceChangeRequest", 2)
	// 0 controller, 1 address, 2 version, 3 profile, 4 time
	recServiceChangeResParm = record("ServiceChangeResParm", 5)
	// 0 name, 1 values, 2 relation
	recSigParameter = record("SigParameter", 3)
	// 0 name, 1 stream, 2 type, 3 duration, 4 completion, 5 keep active, 6 parameters, 7 direction,
	// 8 request ID, 9 pause
	recSignal = versionedRecord("Signal", 7, 7, 10)
	// 0 name, 1 values
	recStatisticsParameter = record("StatisticsParameter", 2)
	// 0 ID, 1 parameters
	recStreamDescriptor = record("StreamDescriptor", 2)
	// 0 local control, 1 local, 2 remote, 3 statistics
	recStreamParms = versionedRecord("StreamParms", 3, 3, 4)
	// 0 terminations, 1 audit
	recSubtractRequest = record("SubtractRequest", 2)
	// 0 has a wildcard, 1 levels
	recTermID = record("megaco_term_id", 2)
	// 0 terminations, 1 descriptors
	recTermListAuditResult = record("TermListAuditResult", 2)
	// 0 properties, 1 buffering, 2 service state
	recTerminationStateDescriptor = record("TerminationStateDescriptor", 3)
	// 0 date, 1 time
	recTimeNotation = record("TimeNotation", 2)
	// 0 from, 1 to, 2 flow, 3 stream, 4 flow of version 3
	recTopologyRequest = versionedRecord("TopologyRequest", 3, 4, 5)
	// 0 first, 1 last
	recTransactionAck = record("TransactionAck", 2)
	// 0 transaction ID
	recTransactionPending = record("TransactionPending", 1)
	// 0 transaction ID, 1 acknowledgement required, 2 result, 3 segment, 4 last segment
	recTransactionReply = versionedRecord("TransactionReply", 3, 3, 5)
	// 0 transaction ID, 1 actions
	recTransactionRequest = record("TransactionRequest", 2)
)

// The alternatives. Each is a pair of its name and its content.
var (
	altActionReplies               = choice("actionReplies")
	altAuditDescriptor             = choice("auditDescriptor")
	altAuditResult                 = choice("auditResult")
	altAuditResultTermList         = choice("auditResultTermList")
	altContextAuditResult          = choice("contextAuditResult")
	altDeviceName                  = choice("deviceName")
	altDigitMapDescriptor          = choice("digitMapDescriptor")
	altDigitMapName                = choice("digitMapName")
	altDigitMapValue               = choice("digitMapValue")
	altDomainName                  = choice("domainName")
	altEmptyDescriptors            = choice("emptyDescriptors")
	altError                       = choice("error")
	altErrorDescriptor             = choice("errorDescriptor")
	altEventBufferDescriptor       = choice("eventBufferDescriptor")
	altEventParameterName          = choice("eventParameterName")
	altEventsDescriptor            = choice("eventsDescriptor")
	altExtension                   = choice("extension_parameter")
	altIP4Address                  = choice("ip4Address")
	altIP6Address                  = choice("ip6Address")
	altIndAudDigitMapDescriptor    = choice("indAudDigitMapDescriptor")
	altIndAudEventBufferDescriptor = choice("indAudEventBufferDescriptor")
	altIndAudEventsDescriptor      = choice("indAudEventsDescriptor")
	altIndAudMediaDescriptor       = choice("indAudMediaDescriptor")
	altIndAudPackagesDescriptor    = choice("indAudPackagesDescriptor")
	altIndAudSignalsDescriptor     = choice("indAudSignalsDescriptor")
	altIndAudStatisticsDescriptor  = choice("indAudStatisticsDescriptor")
	altMTPAddress                  = choice("mtpAddress")
	altMediaDescriptor             = choice("mediaDescriptor")
	altMessageError                = choice("messageError")
	altModemDescriptor             = choice("modemDescriptor")
	altMultiStream                 = choice("multiStream")
	altMuxDescriptor               = choice("muxDescriptor")
	altObservedEventsDescriptor    = choice("observedEventsDescriptor")
	altOneStream                   = choice("oneStream")
	altPackagesDescriptor          = choice("packagesDescriptor")
	altPortNumber                  = choice("portNumber")
	altRange                       = choice("range")
	altRelation                    = choice("relation")
	altSegmentReply                = choice("segmentReply")
	altSeqSigList                  = choice("seqSigList")
	altServiceChangeResParms       = choice("serviceChangeResParms")
	altSignal                      = choice("signal")
	altSignalsDescriptor           = choice("signalsDescriptor")
	altStatisticsDescriptor        = choice("statisticsDescriptor")
	altSublist                     = choice("sublist")
	altTransactionError            = choice("transactionError")
	altTransactionPending          = choice("transactionPending")
	altTransactionReply            = choice("transactionReply")
	altTransactionRequest          = choice("transactionRequest")
	altTransactionResponseAck      = choice("transactionResponseAck")
	altTransactions                = choice("transactions")
)

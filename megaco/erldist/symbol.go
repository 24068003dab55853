package erldist

// A symbol is an atom that messages are made of: the name of a record, of an
// alternative of a CHOICE, or of an item of an enumeration.
type symbol struct {
	name   string
	fields [versions]int // after the name, in each version; none if the atom stands alone

	// loadRules fills in the rest.
	plain    [versions]*form // as a plain message has it
	numbered [versions][]*form
	outer    [versions][]*form  // the numbered forms that also stand for the record in the last field
	named    *[initials][]*form // those that imply a string, by the initial of the first field

	// The start of a plain record is known by three words of it, which may overlap.
	// If they cannot cover it, they stay zero, which matches no tuple.
	headLength int
	middleAt   int
	headWords  [3]uint64 // the first, without the size of the tuple; the one at middleAt; the last
}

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

// symbols has them all, by name.
var symbols = map[string]*symbol{}

// grown defines a record that has gained fields over the versions.
func grown(name string, v1, v2, v3 int) *symbol {
	s := &symbol{name: name, fields: [versions]int{v1, v2, v3}}
	symbols[name] = s
	return s
}

func record(name string, fields int) *symbol { return grown(name, fields, fields, fields) }
func choice(name string) *symbol             { return record(name, 1) }
func atom(name string) *symbol               { return record(name, 0) }

func each(define func(string) *symbol, names ...string) []*symbol {
	list := make([]*symbol, len(names))
	for i, name := range names {
		list[i] = define(name)
	}
	return list
}

var atomNull = atom("NULL")

// The symbols of each enumeration, in the order of package kit.
var (
	requestChoices = each(choice,
		"addReq", "moveReq", "modReq", "subtractReq", "auditCapRequest", "auditValueRequest", "notifyReq", "serviceChangeReq")
	replyChoices = each(choice,
		"addReply", "moveReply", "modReply", "subtractReply", "auditCapReply", "auditValueReply", "notifyReply", "serviceChangeReply")
	notifyChoices = each(choice, "notifyImmediate", "notifyRegulated", "neverNotify")
	logicChoices  = each(choice, "andAUDITSelect", "orAUDITSelect")

	auditAtoms = each(atom, "muxToken", "modemToken", "mediaToken", "eventsToken", "signalsToken",
		"digitMapToken", "statsToken", "observedEventsToken", "packagesToken", "eventBufferToken")
	modemAtoms      = each(atom, "v18", "v22", "v22bis", "v32", "v32bis", "v34", "v90", "v91", "synchISDN")
	methodAtoms     = each(atom, "failover", "forced", "graceful", "restart", "disconnected", "handOff")
	completionAtoms = each(atom, "onTimeOut", "onInterruptByEvent", "onInterruptByNewSignalDescr", "otherReason", "onIteration")
	flowAtoms       = each(atom, "bothway", "isolate", "oneway", "onewayexternal", "onewayboth")
	modeAtoms       = each(atom, "sendOnly", "recvOnly", "sendRecv", "inactive", "loopBack")
	bufferAtoms     = each(atom, "off", "lockStep")
	stateAtoms      = each(atom, "test", "outOfSvc", "inSvc")
	muxAtoms        = each(atom, "h221", "h223", "h226", "v76", "nx64k")
	signalTypeAtoms = each(atom, "brief", "onOff", "timeOut")
	directionAtoms  = each(atom, "internal", "external", "both")
	comparisonAtoms = each(atom, "greaterThan", "smallerThan", "unequalTo")
	booleanAtoms    = each(atom, "false", "true")
	nullAtoms       = []*symbol{atomNull}
)

// The records. Each mirrors a SEQUENCE of the ASN.1: a tuple of its name and every field, absent ones too.
var (
	recActionReply                      = record("ActionReply", 4)
	recActionRequest                    = record("ActionRequest", 4)
	recAmmRequest                       = record("AmmRequest", 2)
	recAmmsReply                        = record("AmmsReply", 2)
	recAuditDescriptor                  = grown("AuditDescriptor", 1, 2, 2)
	recAuditRequest                     = grown("AuditRequest", 2, 2, 3)
	recAuditResult                      = record("AuditResult", 2)
	recAuthenticationHeader             = record("AuthenticationHeader", 3)
	recCommandRequest                   = record("CommandRequest", 3)
	recContextAttrAuditRequest          = grown("ContextAttrAuditRequest", 3, 3, 9)
	recContextRequest                   = grown("ContextRequest", 3, 3, 6)
	recDigitMapDescriptor               = record("DigitMapDescriptor", 2)
	recDigitMapValue                    = grown("DigitMapValue", 4, 5, 5)
	recDomainName                       = record("DomainName", 2)
	recErrorDescriptor                  = record("ErrorDescriptor", 2)
	recEventParameter                   = record("EventParameter", 3)
	recEventSpec                        = record("EventSpec", 3)
	recEventsDescriptor                 = record("EventsDescriptor", 2)
	recIP4Address                       = record("IP4Address", 2)
	recIP6Address                       = record("IP6Address", 2)
	recIndAudDigitMapDescriptor         = record("IndAudDigitMapDescriptor", 1)
	recIndAudEventBufferDescriptor      = record("IndAudEventBufferDescriptor", 2)
	recIndAudEventsDescriptor           = record("IndAudEventsDescriptor", 3)
	recIndAudLocalControlDescriptor     = grown("IndAudLocalControlDescriptor", 4, 4, 5)
	recIndAudLocalRemoteDescriptor      = record("IndAudLocalRemoteDescriptor", 2)
	recIndAudMediaDescriptor            = record("IndAudMediaDescriptor", 2)
	recIndAudPackagesDescriptor         = record("IndAudPackagesDescriptor", 2)
	recIndAudPropertyParm               = grown("IndAudPropertyParm", 1, 1, 2)
	recIndAudSeqSigList                 = record("IndAudSeqSigList", 2)
	recIndAudSignal                     = grown("IndAudSignal", 2, 2, 3)
	recIndAudStatisticsDescriptor       = record("IndAudStatisticsDescriptor", 1)
	recIndAudStreamDescriptor           = record("IndAudStreamDescriptor", 2)
	recIndAudStreamParms                = grown("IndAudStreamParms", 3, 3, 4)
	recIndAudTerminationStateDescriptor = grown("IndAudTerminationStateDescriptor", 3, 3, 4)
	recLocalControlDescriptor           = record("LocalControlDescriptor", 4)
	recLocalRemoteDescriptor            = record("LocalRemoteDescriptor", 1)
	recMediaDescriptor                  = record("MediaDescriptor", 2)
	recMegacoMessage                    = record("MegacoMessage", 2)
	recMessage                          = record("Message", 3)
	recModemDescriptor                  = record("ModemDescriptor", 3)
	recMuxDescriptor                    = record("MuxDescriptor", 3)
	recNotifyReply                      = record("NotifyReply", 2)
	recNotifyRequest                    = record("NotifyRequest", 3)
	recObservedEvent                    = record("ObservedEvent", 4)
	recObservedEventsDescriptor         = record("ObservedEventsDescriptor", 2)
	recPackagesItem                     = record("PackagesItem", 2)
	recPropertyParm                     = record("PropertyParm", 3)
	recRegulatedEmbeddedDescriptor      = record("RegulatedEmbeddedDescriptor", 2)
	recRequestedActions                 = grown("RequestedActions", 4, 4, 6)
	recRequestedEvent                   = record("RequestedEvent", 4)
	recSecondEventsDescriptor           = record("SecondEventsDescriptor", 2)
	recSecondRequestedActions           = grown("SecondRequestedActions", 3, 3, 5)
	recSecondRequestedEvent             = record("SecondRequestedEvent", 4)
	recSegmentReply                     = record("SegmentReply", 3)
	recSeqSigList                       = record("SeqSigList", 2)
	recServiceChangeParm                = grown("ServiceChangeParm", 9, 10, 11)
	recServiceChangeProfile             = record("ServiceChangeProfile", 2)
	recServiceChangeReply               = record("ServiceChangeReply", 2)
	recServiceChangeRequest             = record("ServiceChangeRequest", 2)
	recServiceChangeResParm             = record("ServiceChangeResParm", 5)
	recSigParameter                     = record("SigParameter", 3)
	recSignal                           = grown("Signal", 7, 7, 10)
	recStatisticsParameter              = record("StatisticsParameter", 2)
	recStreamDescriptor                 = record("StreamDescriptor", 2)
	recStreamParms                      = grown("StreamParms", 3, 3, 4)
	recSubtractRequest                  = record("SubtractRequest", 2)
	recTermID                           = record("megaco_term_id", 2)
	recTermListAuditResult              = record("TermListAuditResult", 2)
	recTerminationStateDescriptor       = record("TerminationStateDescriptor", 3)
	recTimeNotation                     = record("TimeNotation", 2)
	recTopologyRequest                  = grown("TopologyRequest", 3, 4, 5)
	recTransactionAck                   = record("TransactionAck", 2)
	recTransactionPending               = record("TransactionPending", 1)
	recTransactionReply                 = grown("TransactionReply", 3, 3, 5)
	recTransactionRequest               = record("TransactionRequest", 2)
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

package megaco

// An Audit asks for descriptors, whole or in part. In a reply, Whole lists the descriptors that were
// asked for and are empty.
type Audit struct {
	Whole []AuditItem `json:"whole,omitzero"`
	Parts []AuditPart `json:"parts,omitzero"` // from version 2
}

// An AuditItem names a descriptor.
type AuditItem string

// The descriptors that can be audited.
const (
	AuditMux            AuditItem = "Mux"
	AuditModem          AuditItem = "Modem"
	AuditMedia          AuditItem = "Media"
	AuditEvents         AuditItem = "Events"
	AuditSignals        AuditItem = "Signals"
	AuditDigitMap       AuditItem = "DigitMap"
	AuditStatistics     AuditItem = "Statistics"
	AuditObservedEvents AuditItem = "ObservedEvents"
	AuditPackages       AuditItem = "Packages"
	AuditEventBuffer    AuditItem = "EventBuffer"
)

// An AuditPart asks for a part of one descriptor. Exactly one of its fields is set.
type AuditPart struct {
	Media       *MediaAudit  `json:"media,omitzero"`
	Events      *EventAudit  `json:"events,omitzero"`
	EventBuffer *EventAudit  `json:"eventBuffer,omitzero"`
	Signal      *SignalAudit `json:"signal,omitzero"`
	DigitMap    string       `json:"digitMap,omitzero"`
	Statistic   string       `json:"statistic,omitzero"`
	Package     *Package     `json:"package,omitzero"`
}

// A MediaAudit asks for parts of [Media].
//
// In its fields, a property without values is asked for. In version 3 an audit can also select which
// terminations it applies to. It does so with a property that has values, or with a field whose name
// begins with Select.
type MediaAudit struct {
	State   *StateAudit   `json:"state,omitzero"`
	Streams []StreamAudit `json:"streams,omitzero"`
}

// A StateAudit asks for parts of [TerminationState].
type StateAudit struct {
	Properties     []Parameter  `json:"properties,omitzero"`
	Buffer         bool         `json:"buffer,omitzero"`
	Service        bool         `json:"service,omitzero"`
	SelectService  ServiceState `json:"selectService,omitzero"`
	SelectRelation Relation     `json:"selectRelation,omitzero"` // other than Equal, in text only
}

// A StreamAudit asks for parts of a [Stream]. Version 2 can ask only for Control.
type StreamAudit struct {
	ID        Opt[uint16]   `json:"id,omitzero"`
	Control   *ControlAudit `json:"control,omitzero"`
	Local     *SDPAudit     `json:"local,omitzero"`
	Remote    *SDPAudit     `json:"remote,omitzero"`
	Statistic string        `json:"statistic,omitzero"`
}

// A ControlAudit asks for parts of [LocalControl].
type ControlAudit struct {
	Mode           bool        `json:"mode,omitzero"`
	ReserveValue   bool        `json:"reserveValue,omitzero"`
	ReserveGroup   bool        `json:"reserveGroup,omitzero"`
	Properties     []Parameter `json:"properties,omitzero"`
	SelectMode     Mode        `json:"selectMode,omitzero"`
	SelectRelation Relation    `json:"selectRelation,omitzero"` // other than Equal, in text only
}

// An SDPAudit asks for lines of [SDP].
type SDPAudit struct {
	Session Opt[uint16] `json:"session,omitzero"` // not in text
	Lines   []Line      `json:"lines,omitzero"`
}

// An EventAudit asks for one event of [Events] or of [EventBuffer].
type EventAudit struct {
	RequestID Opt[RequestID] `json:"requestId,omitzero"` // of Events
	Name      string         `json:"name"`
	Stream    Opt[uint16]    `json:"stream,omitzero"`
	Parameter string         `json:"parameter,omitzero"` // of EventBuffer, in place of Stream; not in binary
}

// A SignalAudit asks for a signal, a list, or a signal in a list.
type SignalAudit struct {
	List      Opt[uint16]    `json:"list,omitzero"`
	Name      string         `json:"name,omitzero"`
	Stream    Opt[uint16]    `json:"stream,omitzero"`
	RequestID Opt[RequestID] `json:"requestId,omitzero"` // version 3
}

// A ContextAudit asks for [ContextProperties]. Version 3 added the fields from IEPS on. There, the
// attributes that have values and the Select fields choose which contexts the audit applies to.
type ContextAudit struct {
	Topology        bool        `json:"topology,omitzero"`
	Emergency       bool        `json:"emergency,omitzero"`
	Priority        bool        `json:"priority,omitzero"`
	IEPS            bool        `json:"ieps,omitzero"`
	Attributes      []Parameter `json:"attributes,omitzero"`
	SelectPriority  Opt[uint16] `json:"selectPriority,omitzero"`
	SelectEmergency Opt[bool]   `json:"selectEmergency,omitzero"`
	SelectIEPS      Opt[bool]   `json:"selectIeps,omitzero"`
	SelectContexts  []ContextID `json:"selectContexts,omitzero"` // only text has a place for these
	Logic           Logic       `json:"logic,omitzero"`
}

// Logic says how the criteria of a [ContextAudit] combine.
type Logic string

// The kinds of Logic.
const (
	MatchAll Logic = "ANDLgc"
	MatchAny Logic = "ORLgc"
)

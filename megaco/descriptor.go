package megaco

// A Descriptor is a pointer to [Media], [Modem], [Mux], [Events], [EventBuffer],
// [Signals], [DigitMap], [Audit], [ObservedEvents], [Statistics], [Packages],
// [Services] or [Error].
type Descriptor interface{ isDescriptor() }

// Descriptors are the parameters of a command, in their order in the message.
type Descriptors []Descriptor

// Find returns the first descriptor of the type D, or nil:
//
//	media := megaco.Find[*megaco.Media](command.Descriptors)
func Find[D Descriptor](list Descriptors) (found D) {
	for _, d := range list {
		if d, ok := d.(D); ok {
			return d
		}
	}
	return found
}

func (*Media) isDescriptor()          {}
func (*Modem) isDescriptor()          {}
func (*Mux) isDescriptor()            {}
func (*Events) isDescriptor()         {}
func (*EventBuffer) isDescriptor()    {}
func (*Signals) isDescriptor()        {}
func (*DigitMap) isDescriptor()       {}
func (*Audit) isDescriptor()          {}
func (*ObservedEvents) isDescriptor() {}
func (*Statistics) isDescriptor()     {}
func (*Packages) isDescriptor()       {}
func (*Services) isDescriptor()       {}
func (*Error) isDescriptor()          {}

// Statistics lists the counters to keep or, in a reply, their values. The Relation of each is unused.
type Statistics struct {
	Statistics []Parameter `json:"statistics,omitzero"`
}

// Packages lists the packages that a termination realises.
type Packages struct {
	Packages []Package `json:"packages,omitzero"`
}

// A Package is a package's name, such as "al", and its version.
type Package struct {
	Name    string `json:"name"`
	Version uint16 `json:"version"`
}

// Services holds the parameters of a ServiceChange. A request needs Method and
// Reason. A reply has only Address, Version, Profile, Controller and Time.
type Services struct {
	Method      Method       `json:"method,omitzero"`
	Reason      string       `json:"reason,omitzero"` // such as "901 Cold Boot"
	Address     *Address     `json:"address,omitzero"`
	Version     Opt[uint8]   `json:"version,omitzero"`
	Profile     string       `json:"profile,omitzero"` // such as "ResGW/1"
	Delay       Opt[uint32]  `json:"delay,omitzero"`   // in seconds
	Controller  *Address     `json:"controller,omitzero"`
	Time        Timestamp    `json:"time,omitzero"`
	Info        *Audit       `json:"info,omitzero"`        // what has changed; from version 2
	Incomplete  bool         `json:"incomplete,omitzero"`  // version 3
	Extensions  []Parameter  `json:"extensions,omitzero"`  // "X-" parameters, in text only
	NonStandard *NonStandard `json:"nonStandard,omitzero"` // in binary only
}

// A Method is the kind of a ServiceChange. Text also has extensions, such as "X-Foo".
type Method string

// The methods of H.248.1 7.2.8.
const (
	Failover     Method = "Failover"
	Forced       Method = "Forced"
	Graceful     Method = "Graceful"
	Restart      Method = "Restart"
	Disconnected Method = "Disconnected"
	HandOff      Method = "HandOff"
)

// NonStandard is a vendor's own data. Exactly one of Object, H221 and Experimental is set, and
// identifies the vendor.
type NonStandard struct {
	Object       string  `json:"object,omitzero"` // an OBJECT IDENTIFIER in dotted form
	H221         *Vendor `json:"h221,omitzero"`
	Experimental string  `json:"experimental,omitzero"` // eight characters
	Data         Octets  `json:"data,omitzero"`
}

// A Vendor is a manufacturer as ITU-T T.35 numbers it.
type Vendor struct {
	Country1     uint8  `json:"country1"`
	Country2     uint8  `json:"country2"`
	Extension    uint8  `json:"extension"`
	Manufacturer uint16 `json:"manufacturer"`
}

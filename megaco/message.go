package megaco

import (
	"fmt"
	"iter"
	"net/netip"
	"strings"
)

// A Message is what a gateway and its controller send each other.
type Message struct {
	Auth    *Auth   `json:"auth,omitzero"`
	Version int     `json:"version"`
	From    Address `json:"from"` // the message identifier (mId), which names the sender

	// A message has transactions, or else an error about the message that it answers.
	Transactions Transactions `json:"transactions,omitzero"`
	Error        *Error       `json:"error,omitzero"`
}

// Commands yields every command of every request and reply, with its action.
func (m *Message) Commands() iter.Seq2[*Action, *Command] {
	return func(yield func(*Action, *Command) bool) {
		for _, t := range m.Transactions {
			var actions []Action
			switch t := t.(type) {
			case *Request:
				actions = t.Actions
			case *Reply:
				actions = t.Actions
			}
			for i := range actions {
				for j := range actions[i].Commands {
					if !yield(&actions[i], &actions[i].Commands[j]) {
						return
					}
				}
			}
		}
	}
}

// Auth is the interim authentication header of H.248.1 10.2.
type Auth struct {
	SPI      uint32 `json:"spi"`
	Sequence uint32 `json:"sequence"`
	Data     Octets `json:"data"` // 12 to 32 octets
}

// An Address names a gateway or a controller. Exactly one of IP, Domain, Device and MTP is set, except
// that the Address in [Services] may be a port alone.
type Address struct {
	IP     netip.Addr  `json:"ip,omitzero"`
	Domain string      `json:"domain,omitzero"`
	Device string      `json:"device,omitzero"`
	MTP    Octets      `json:"mtp,omitzero"`  // a point code and network indicator, in 2 to 4 octets
	Port   Opt[uint16] `json:"port,omitzero"` // not with Device or MTP
}

// String returns the address as the text encoding spells it, such as "[192.0.2.1]:2944".
func (a Address) String() string {
	var host string
	switch {
	case a.IP.IsValid():
		host = "[" + a.IP.String() + "]"
	case a.Domain != "":
		host = "<" + a.Domain + ">"
	case a.MTP != nil:
		host = fmt.Sprintf("MTP{%X}", []byte(a.MTP))
	default:
		host = a.Device
	}
	if !a.Port.OK {
		return host
	}
	return strings.TrimPrefix(fmt.Sprint(host, ":", a.Port.V), ":")
}

// An Error is the Error descriptor. H.248.8 lists the codes.
type Error struct {
	Code uint16 `json:"code"`
	Text string `json:"text,omitzero"`
}

func (e *Error) Error() string {
	if e.Text == "" {
		return fmt.Sprintf("H.248 error %d", e.Code)
	}
	return fmt.Sprintf("H.248 error %d: %s", e.Code, e.Text)
}

// A Transaction is a *[Request], *[Reply], *[Pending], *[Ack] or *[SegmentReply].
type Transaction interface{ isTransaction() }

// Transactions are the body of a message.
type Transactions []Transaction

// A Request asks for actions, which are carried out in order.
type Request struct {
	ID      uint32   `json:"id"`
	Actions []Action `json:"actions,omitzero"`
}

// A Reply answers the request of the same ID, with Actions or with an Error.
type Reply struct {
	ID          uint32      `json:"id"`
	Segment     Opt[uint16] `json:"segment,omitzero"` // version 3
	LastSegment bool        `json:"lastSegment,omitzero"`
	AckRequired bool        `json:"ackRequired,omitzero"`
	Actions     []Action    `json:"actions,omitzero"`
	Error       *Error      `json:"error,omitzero"`
}

// Err returns the first *[Error] in the reply, whether it is about the
// transaction, an action or a command, or nil if all went well.
func (r *Reply) Err() error {
	if r.Error != nil {
		return r.Error
	}
	for _, action := range r.Actions {
		for _, command := range action.Commands {
			if e := Find[*Error](command.Descriptors); e != nil {
				return e
			}
		}
		if action.Error != nil {
			return action.Error
		}
	}
	return nil
}

// Pending says that the request of the same ID is still being worked on.
type Pending struct {
	ID uint32 `json:"id"`
}

// An Ack confirms that replies have arrived.
type Ack struct {
	Ranges []AckRange `json:"ranges"`
}

// An AckRange is one transaction ID, or all from First to Last.
type AckRange struct {
	First uint32      `json:"first"`
	Last  Opt[uint32] `json:"last,omitzero"`
}

// A SegmentReply confirms one segment of a reply, in version 3.
type SegmentReply struct {
	ID          uint32 `json:"id"`
	Segment     uint16 `json:"segment"`
	LastSegment bool   `json:"lastSegment,omitzero"`
}

func (*Request) isTransaction()      {}
func (*Reply) isTransaction()        {}
func (*Pending) isTransaction()      {}
func (*Ack) isTransaction()          {}
func (*SegmentReply) isTransaction() {}

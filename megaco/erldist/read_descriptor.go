package erldist

import (
	"strconv"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

func (r *reader) descriptors(at slot) megaco.Descriptors {
	n := r.list(at)
	list := r.memory.Descriptors(initialCapacity(n))[:0]
	for range n {
		*kit.Next(&r.memory, &list, 2) = r.descriptor()
	}
	r.end(at)
	return list
}

func (r *reader) descriptor() megaco.Descriptor {
	alt := r.choice()
	switch alt.name {
	case "mediaDescriptor":
		return r.media()
	case "modemDescriptor":
		return r.modem()
	case "muxDescriptor":
		f := r.record(recMuxDescriptor)
		d := kit.Put(&r.memory, megaco.Mux{Type: itemOrExtension(r, muxAtoms, kit.MuxTypes), Terminations: r.terminationList()})
		r.absent(f.at[2])
		return d
	case "eventsDescriptor":
		return r.events()
	case "eventBufferDescriptor":
		return r.eventBuffer()
	case "observedEventsDescriptor":
		return r.observedEvents()
	case "signalsDescriptor":
		return r.signals()
	case "digitMapDescriptor":
		return r.digitMap()
	case "auditDescriptor", "emptyDescriptors":
		return r.audit()
	case "statisticsDescriptor":
		return r.statistics(alt.content)
	case "packagesDescriptor":
		return r.packages()
	case "errorDescriptor":
		return r.error()
	}
	r.expected(alt.at, "a descriptor")
	return nil
}

func (r *reader) modem() *megaco.Modem {
	f := r.record(recModemDescriptor)
	d := kit.New[megaco.Modem](&r.memory)
	for range r.list(copied) {
		kit.Push(&r.memory, &d.Types, 2, itemOrExtension(r, modemAtoms, kit.ModemTypes))
	}
	r.end(copied)
	d.Properties = r.parameters(recPropertyParm)
	r.absent(f.at[2])
	return d
}

func (r *reader) packages() *megaco.Packages {
	d := kit.New[megaco.Packages](&r.memory)
	n := r.list(copied)
	for range n {
		*kit.Next(&r.memory, &d.Packages, initialCapacity(n)) = r.pkg(recPackagesItem)
	}
	r.end(copied)
	return d
}

func (r *reader) pkg(s *symbol) megaco.Package {
	f := r.record(s)
	if f.at[0] == constant {
		return megaco.Package{Name: f.constants[0], Version: uint16(f.number(1))}
	}
	return megaco.Package{Name: r.name(), Version: r.uint16()}
}

func (r *reader) statistics(at slot) *megaco.Statistics {
	d := kit.New[megaco.Statistics](&r.memory)
	n := r.list(at)
	d.Statistics = r.memory.Parameters(initialCapacity(n))[:0]
	for range n {
		s := kit.Next(&r.memory, &d.Statistics, 1)
		f := r.record(recStatisticsParameter)
		s.Name = r.name()
		if r.present(f.at[1]) {
			s.Values = r.valueList(f.at[1])
		}
	}
	r.end(at)
	return d
}

func (r *reader) media() *megaco.Media {
	f := r.record(recMediaDescriptor)
	var state *megaco.TerminationState
	if r.present(f.at[0]) {
		state = r.terminationState()
	}
	streams := r.streams(f.at[1])
	d, list := kit.With[megaco.Media, megaco.Stream](&r.memory, initialCapacity(streams.count))
	d.State = state
	d.Streams = list[:0]
	for range streams.count {
		s := kit.Next(&r.memory, &d.Streams, 1)
		s.ID = r.streamID(streams, recStreamDescriptor)
		r.stream(s)
	}
	r.endStreams(streams)
	return d
}

func (r *reader) terminationState() *megaco.TerminationState {
	f := r.record(recTerminationStateDescriptor)
	s := kit.New[megaco.TerminationState](&r.memory)
	s.Properties = r.parameters(recPropertyParm)
	s.Buffer = item(r, f.at[1], bufferAtoms, kit.Bufferings)
	s.Service = item(r, f.at[2], stateAtoms, kit.ServiceStates)
	return s
}

// A streamList is none, one stream without an ID, or a list of streams with IDs.
type streamList struct {
	count   int
	withIDs bool
}

// streams passes the start of a streamList. Each stream begins with streamID, and endStreams passes the rest.
func (r *reader) streams(at slot) streamList {
	if !r.present(at) {
		return streamList{}
	}
	alt := r.choice()
	switch alt.name {
	case "oneStream":
		return streamList{count: 1}
	case "multiStream":
		return streamList{count: r.list(copied), withIDs: true}
	}
	r.expected(alt.at, "oneStream or multiStream")
	return streamList{}
}

func (r *reader) streamID(list streamList, s *symbol) megaco.Opt[uint16] {
	if !list.withIDs {
		return megaco.Opt[uint16]{}
	}
	r.record(s)
	return megaco.Some(r.uint16())
}

func (r *reader) endStreams(list streamList) {
	if list.withIDs {
		r.end(copied)
	}
}

func (r *reader) stream(s *megaco.Stream) {
	f := r.record(recStreamParms)
	if r.present(f.at[0]) {
		s.Control = r.localControl()
	}
	if r.present(f.at[1]) {
		s.Local = r.sdp()
	}
	if r.present(f.at[2]) {
		s.Remote = r.sdp()
	}
	if r.present(f.at[3]) {
		s.Statistics = r.statistics(f.at[3])
	}
}

func (r *reader) localControl() *megaco.LocalControl {
	f := r.record(recLocalControlDescriptor)
	c := kit.New[megaco.LocalControl](&r.memory)
	c.Mode = item(r, f.at[0], modeAtoms, kit.Modes)
	c.ReserveValue = r.boolean(f.at[1])
	c.ReserveGroup = r.boolean(f.at[2])
	c.Properties = r.parameters(recPropertyParm)
	return c
}

func (r *reader) sdp() *megaco.SDP {
	return r.sessions(r.record(recLocalRemoteDescriptor).at[0])
}

func (r *reader) sessions(at slot) *megaco.SDP {
	n := r.list(at)
	sdp, list := kit.With[megaco.SDP, megaco.Session](&r.memory, initialCapacity(n))
	sdp.Sessions = list[:0]
	for range n {
		session := kit.Next(&r.memory, &sdp.Sessions, 1)
		lines := r.list(at.items())
		for range lines {
			r.line(kit.Next(&r.memory, session, initialCapacity(lines)))
		}
		r.end(at.items())
	}
	r.end(at)
	return sdp
}

func (r *reader) services() *megaco.Services {
	f := r.record(recServiceChangeParm)
	s := kit.New[megaco.Services](&r.memory)
	s.Method = itemOrExtension(r, methodAtoms, kit.Methods)
	s.Address = r.optionalAddress(f.at[1])
	number(r, f.at[2], &s.Version)
	s.Profile = r.profile(f.at[3])
	s.Reason = r.reason()
	number(r, f.at[5], &s.Delay)
	s.Controller = r.optionalAddress(f.at[6])
	s.Time = r.timestamp(f.at[7])
	r.absent(f.at[8])
	if r.present(f.at[9]) {
		s.Info = r.audit()
	}
	s.Incomplete = r.null(f.at[10])
	return s
}

func (r *reader) reason() (reason string) {
	at := r.pos
	n := r.list(copied)
	if n > 1 {
		r.expected(at, "a list of one string, the reason")
	}
	if n == 1 {
		reason = r.string()
	}
	r.end(copied)
	return reason
}

func (r *reader) servicesReply() *megaco.Services {
	f := r.record(recServiceChangeResParm)
	s := kit.New[megaco.Services](&r.memory)
	s.Controller = r.optionalAddress(f.at[0])
	s.Address = r.optionalAddress(f.at[1])
	number(r, f.at[2], &s.Version)
	s.Profile = r.profile(f.at[3])
	s.Time = r.timestamp(f.at[4])
	return s
}

func (r *reader) profile(at slot) string {
	if !r.present(at) {
		return ""
	}
	p := r.pkg(recServiceChangeProfile)
	return r.memory.Join(p.Name, "/", strconv.Itoa(int(p.Version)))
}

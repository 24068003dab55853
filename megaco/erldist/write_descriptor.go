package erldist

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// descriptors writes the descriptors of a command. audit is the alternative for an Audit, which has
// one name in a request and another in a reply.
func (w *writer) descriptors(at slot, list megaco.Descriptors, audit *symbol) {
	w.list(at, len(list))
	for _, d := range list {
		w.descriptor(at.items(), d, audit)
	}
	w.endList(at)
}

// descriptor writes one descriptor inside its alternative. A Services is never here, because a
// ServiceChange has a field for it.
func (w *writer) descriptor(at slot, d megaco.Descriptor, audit *symbol) {
	switch d := d.(type) {
	case *megaco.Media:
		w.media(at, d)
	case *megaco.Modem:
		w.modem(at, d)
	case *megaco.Mux:
		f := w.recordIn(at, altMuxDescriptor, recMuxDescriptor, missing(2, true))
		writeEnumOrExtension(w, f.field[0], muxAtoms, kit.MuxTypes, d.Type)
		w.terminations(f.field[1], d.Terminations)
		w.nonStandard(f.field[2], d.NonStandard)
	case *megaco.Events:
		w.events(at, altEventsDescriptor, d)
	case *megaco.EventBuffer:
		w.occurrences(w.choice(at, altEventBufferDescriptor), d.Events, false)
	case *megaco.ObservedEvents:
		w.observedEvents(w.choice(at, altObservedEventsDescriptor), d)
	case *megaco.Signals:
		w.signals(w.choice(at, altSignalsDescriptor), d)
	case *megaco.DigitMap:
		w.digitMap(at, d)
	case *megaco.Audit:
		w.audit(w.choice(at, audit), d)
	case *megaco.Statistics:
		list := w.record(at, altStatisticsDescriptor, single(0, len(d.Statistics))).field[0]
		w.statistics(list, d)
	case *megaco.Packages:
		w.packages(w.choice(at, altPackagesDescriptor), d.Packages)
	case *megaco.Error:
		w.error(at, altErrorDescriptor, d)
	}
}

func (w *writer) modem(at slot, d *megaco.Modem) {
	f := w.recordIn(at, altModemDescriptor, recModemDescriptor, missing(2, true))
	w.list(f.field[0], len(d.Types))
	for _, t := range d.Types {
		writeEnumOrExtension(w, f.field[0].items(), modemAtoms, kit.ModemTypes, t)
	}
	w.endList(f.field[0])
	w.parameters(f.field[1], recPropertyParm, d.Properties)
	w.nonStandard(f.field[2], d.NonStandard)
}

// packages writes a list of PackagesItem. Some numbered forms imply both the name and the version.
func (w *writer) packages(at slot, list []megaco.Package) {
	w.list(at, len(list))
	for _, p := range list {
		f := w.namedRecord(at.items(), recPackagesItem, 0, kit.Lower(p.Name), strconv.Itoa(int(p.Version)))
		if f.field[0] != constant {
			w.nameAndVersion(p)
		}
	}
	w.endList(at)
}

// nameAndVersion writes a name and a version, the two fields of a package or a profile.
func (w *writer) nameAndVersion(p megaco.Package) {
	w.word(p.Name)
	w.integer(uint32(p.Version))
}

// statistics writes a list of StatisticsParameter. A statistic may have no value.
func (w *writer) statistics(at slot, d *megaco.Statistics) {
	w.list(at, len(d.Statistics))
	for i := range d.Statistics {
		s := &d.Statistics[i]
		f := w.record(at.items(), recStatisticsParameter, missing(1, len(s.Values) == 0))
		w.word(s.Name)
		if w.present(f.field[1], len(s.Values) > 0) {
			w.values(f.field[1], s.Values)
		}
	}
	w.endList(at)
}

// media writes a MediaDescriptor. It has either one stream without an ID, or a list of streams with IDs.
func (w *writer) media(at slot, d *megaco.Media) {
	f := w.recordIn(at, altMediaDescriptor, recMediaDescriptor, 0)
	if w.present(f.field[0], d.State != nil) {
		state := w.record(f.field[0], recTerminationStateDescriptor, 0)
		w.parameters(state.field[0], recPropertyParm, d.State.Properties)
		writeEnum(w, state.field[1], bufferAtoms, kit.Bufferings, d.State.Buffer)
		writeEnum(w, state.field[2], stateAtoms, kit.ServiceStates, d.State.Service)
	}
	if !w.present(f.field[1], len(d.Streams) > 0) {
		return
	}
	if len(d.Streams) == 1 && !d.Streams[0].ID.OK {
		w.stream(w.choice(f.field[1], altOneStream), &d.Streams[0])
		return
	}
	list := w.choice(f.field[1], altMultiStream)
	w.list(list, len(d.Streams))
	for i := range d.Streams {
		parameters := w.streamID(list.items(), recStreamDescriptor, d.Streams[i].ID)
		w.stream(parameters, &d.Streams[i])
	}
	w.endList(list)
}

// streamID writes the head of the record s and the stream ID in it. It returns the slot of the
// stream's parameters.
func (w *writer) streamID(at slot, s *symbol, id megaco.Opt[uint16]) slot {
	f := w.record(at, s, 0)
	w.integer(uint32(kit.RequireStreamID(id)))
	return f.field[1]
}

// stream writes a StreamParms.
func (w *writer) stream(at slot, s *megaco.Stream) {
	facts := missing(1, s.Local == nil) | missing(2, s.Remote == nil) | missing(3, s.Statistics == nil)
	f := w.record(at, recStreamParms, facts)
	if w.present(f.field[0], s.Control != nil) {
		control := w.record(f.field[0], recLocalControlDescriptor, 0)
		writeEnum(w, control.field[0], modeAtoms, kit.Modes, s.Control.Mode)
		w.optionalBool(control.field[1], s.Control.ReserveValue)
		w.optionalBool(control.field[2], s.Control.ReserveGroup)
		w.parameters(control.field[3], recPropertyParm, s.Control.Properties)
	}
	w.sdp(f.field[1], s.Local)
	w.sdp(f.field[2], s.Remote)
	w.requireVersion(3, s.Statistics != nil, "the statistics of a stream")
	if w.present(f.field[3], s.Statistics != nil) {
		w.statistics(f.field[3], s.Statistics)
	}
}

// sdp writes an optional LocalRemoteDescriptor, whose only field is a list of lists of lines.
func (w *writer) sdp(at slot, sdp *megaco.SDP) {
	if !w.present(at, sdp != nil) {
		return
	}
	var facts shape
	if len(sdp.Sessions) == 1 {
		facts = single(0, 1) | single(1, len(sdp.Sessions[0]))
	}
	sessions := w.record(at, recLocalRemoteDescriptor, facts).field[0]
	lines := sessions.items()
	w.list(sessions, len(sdp.Sessions))
	for _, session := range sdp.Sessions {
		w.list(lines, len(session))
		for _, line := range session {
			w.line(lines.items(), line)
		}
		w.endList(lines)
	}
	w.endList(sessions)
}

// services writes a ServiceChangeParm, the parameters of a request.
func (w *writer) services(at slot, s *megaco.Services) {
	switch {
	case len(s.Extensions) > 0:
		abortNoRecord("the extension " + s.Extensions[0].Name)
	case s.Method == "":
		kit.Abortf("a ServiceChange request needs a method")
	}

	facts := missing(7, s.Time == "") | missing(8, true) | missing(9, s.Info == nil) | missing(10, !s.Incomplete)
	f := w.record(at, recServiceChangeParm, facts)
	writeEnumOrExtension(w, f.field[0], methodAtoms, kit.Methods, s.Method)
	w.address(f.field[1], s.Address, true)
	writeOptional(w, f.field[2], s.Version)
	w.profile(f.field[3], s.Profile)
	if s.Reason != "" {
		w.list(f.field[4], 1)
		w.string(s.Reason)
	}
	w.endList(f.field[4])
	writeOptional(w, f.field[5], s.Delay)
	w.address(f.field[6], s.Controller, false)
	w.timestamp(f.field[7], s.Time)
	w.nonStandard(f.field[8], s.NonStandard)
	w.requireVersion(2, s.Info != nil, "audit items in a ServiceChange")
	w.audit(f.field[9], s.Info)
	w.requireVersion(3, s.Incomplete, "ServiceChangeInc")
	w.null(f.field[10], s.Incomplete)
}

// servicesReply writes a ServiceChangeResParm, the parameters of a reply. If s is nil, all its fields are absent.
func (w *writer) servicesReply(at slot, s *megaco.Services) {
	if s == nil {
		s = &megaco.Services{}
	}
	f := w.recordIn(at, altServiceChangeResParms, recServiceChangeResParm, 0)
	w.address(f.field[0], s.Controller, false)
	w.address(f.field[1], s.Address, true)
	writeOptional(w, f.field[2], s.Version)
	w.profile(f.field[3], s.Profile)
	w.timestamp(f.field[4], s.Time)
}

// profile writes an optional ServiceChangeProfile, from the text name/version.
func (w *writer) profile(at slot, profile string) {
	if !w.present(at, profile != "") {
		return
	}
	name, digits, _ := strings.Cut(profile, "/")
	version, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		abortNoRecord(fmt.Sprintf("the profile %q, which is not name/version,", profile))
	}
	w.record(at, recServiceChangeProfile, 0)
	w.nameAndVersion(megaco.Package{Name: name, Version: uint16(version)})
}

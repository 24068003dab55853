package erldist

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// descriptors takes the name that an Audit has in this place.
func (w *writer) descriptors(list megaco.Descriptors, auditName string) {
	w.list(len(list))
	for _, d := range list {
		w.descriptor(d, auditName)
	}
	w.end()
}

func (w *writer) descriptor(d megaco.Descriptor, auditName string) {
	switch d := d.(type) {
	case *megaco.Media:
		w.choice("mediaDescriptor")
		w.media(d)
	case *megaco.Modem:
		w.choice("modemDescriptor")
		w.record("ModemDescriptor", 3)
		w.list(len(d.Types))
		for _, t := range d.Types {
			enumOrExtension(w, modemAtoms, kit.ModemTypes, t)
		}
		w.end()
		w.parameters("PropertyParm", d.Properties)
		w.nonStandard(d.NonStandard)
	case *megaco.Mux:
		w.choice("muxDescriptor")
		w.record("MuxDescriptor", 3)
		enumOrExtension(w, muxAtoms, kit.MuxTypes, d.Type)
		w.terminations(d.Terminations)
		w.nonStandard(d.NonStandard)
	case *megaco.Events:
		w.choice("eventsDescriptor")
		w.events(d)
	case *megaco.EventBuffer:
		w.choice("eventBufferDescriptor")
		w.occurrences(d.Events, false)
	case *megaco.ObservedEvents:
		w.choice("observedEventsDescriptor")
		w.observedEvents(d)
	case *megaco.Signals:
		w.choice("signalsDescriptor")
		w.signals(d)
	case *megaco.DigitMap:
		kit.CheckDigitMap(d)
		w.choice("digitMapDescriptor")
		w.record("DigitMapDescriptor", 2)
		if w.present(d.Name != "") {
			w.word(d.Name)
		}
		if w.present(d.Body != "") {
			w.digitMapValue(d)
		}
	case *megaco.Audit:
		w.choice(auditName)
		w.audit(d)
	case *megaco.Statistics:
		w.choice("statisticsDescriptor")
		w.statistics(d)
	case *megaco.Packages:
		w.choice("packagesDescriptor")
		w.list(len(d.Packages))
		for _, p := range d.Packages {
			w.pkg("PackagesItem", p)
		}
		w.end()
	case *megaco.Error:
		w.choice("errorDescriptor")
		w.error(d)
	}
}

func (w *writer) pkg(record string, p megaco.Package) {
	w.record(record, 2)
	w.word(p.Name)
	w.integer(uint32(p.Version))
}

func (w *writer) statistics(d *megaco.Statistics) {
	w.list(len(d.Statistics))
	for i := range d.Statistics {
		s := &d.Statistics[i]
		w.record("StatisticsParameter", 2)
		if w.word(s.Name); w.present(len(s.Values) > 0) {
			w.values(s.Values)
		}
	}
	w.end()
}

func (w *writer) media(d *megaco.Media) {
	w.record("MediaDescriptor", 2)
	if s := d.State; w.present(s != nil) {
		w.record("TerminationStateDescriptor", 3)
		w.parameters("PropertyParm", s.Properties)
		enum(w, bufferAtoms, kit.Bufferings, s.Buffer)
		enum(w, stateAtoms, kit.ServiceStates, s.Service)
	}
	switch {
	case !w.present(len(d.Streams) > 0):
	case len(d.Streams) == 1 && !d.Streams[0].ID.OK:
		w.choice("oneStream")
		w.stream(&d.Streams[0])
	default:
		w.choice("multiStream")
		w.list(len(d.Streams))
		for i := range d.Streams {
			w.record("StreamDescriptor", 2)
			w.integer(uint32(kit.Numbered(d.Streams[i].ID)))
			w.stream(&d.Streams[i])
		}
		w.end()
	}
}

func (w *writer) stream(s *megaco.Stream) {
	w.grown("StreamParms", 3, 3, 4)
	if c := s.Control; w.present(c != nil) {
		w.record("LocalControlDescriptor", 4)
		enum(w, modeAtoms, kit.Modes, c.Mode)
		w.boolean(c.ReserveValue)
		w.boolean(c.ReserveGroup)
		w.parameters("PropertyParm", c.Properties)
	}
	w.sdp(s.Local)
	w.sdp(s.Remote)
	if w.since(3, s.Statistics != nil, "the statistics of a stream") && w.present(s.Statistics != nil) {
		w.statistics(s.Statistics)
	}
}

func (w *writer) sdp(sdp *megaco.SDP) {
	if !w.present(sdp != nil) {
		return
	}
	w.record("LocalRemoteDescriptor", 1)
	w.list(len(sdp.Sessions))
	for _, session := range sdp.Sessions {
		w.list(len(session))
		for _, line := range session {
			w.line(line)
		}
		w.end()
	}
	w.end()
}

func (w *writer) line(line megaco.Line) {
	w.record("PropertyParm", 3)
	w.string(line.Type)
	w.list(1)
	w.string(line.Value)
	w.end()
	w.present(false)
}

func (w *writer) services(s *megaco.Services) {
	switch {
	case len(s.Extensions) > 0:
		noTerm("the extension " + s.Extensions[0].Name)
	case s.Method == "":
		kit.Abortf("a ServiceChange request needs a method")
	}
	w.grown("ServiceChangeParm", 9, 10, 11)
	enumOrExtension(w, methodAtoms, kit.Methods, s.Method)
	w.address(s.Address, true)
	optional(w, s.Version)
	w.profile(s.Profile)
	if s.Reason != "" {
		w.list(1)
		w.string(s.Reason)
	}
	w.end()
	optional(w, s.Delay)
	w.address(s.Controller, false)
	w.timestamp(s.Time)
	w.nonStandard(s.NonStandard)
	if w.since(2, s.Info != nil, "audit items in a ServiceChange") {
		w.audit(s.Info)
	}
	if w.since(3, s.Incomplete, "ServiceChangeInc") {
		w.null(s.Incomplete)
	}
}

func (w *writer) servicesReply(s *megaco.Services) {
	if s == nil {
		s = &megaco.Services{}
	}
	w.choice("serviceChangeResParms")
	w.record("ServiceChangeResParm", 5)
	w.address(s.Controller, false)
	w.address(s.Address, true)
	optional(w, s.Version)
	w.profile(s.Profile)
	w.timestamp(s.Time)
}

func (w *writer) profile(profile string) {
	if !w.present(profile != "") {
		return
	}
	name, digits, _ := strings.Cut(profile, "/")
	version, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		noTerm(fmt.Sprintf("the profile %q, which is not name/version,", profile))
	}
	w.pkg("ServiceChangeProfile", megaco.Package{Name: name, Version: uint16(version)})
}

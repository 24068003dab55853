package security_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/nastest"
	"github.com/busyhour/busyhour/internal/nas/security"
)

// A tally counts what was checked in a capture.
type tally struct {
	challenges, responses, macs, gnbKeys         int
	wrongResponses, rejects, replays, containers int
}

// TestCapturesWithKnownKeys follows other people's UEs and cores, which use their projects' published test keys.
func TestCapturesWithKnownKeys(t *testing.T) {
	for _, test := range []struct {
		file, k, opc, serving string
		want                  tally
	}{
		{"asn1/captures/ngap-free5gc.pcap", "5122250214c33e723a5dd523fc145fc0", "981d464c7c52eb6e5036234984ad0bcf", "208-93",
			tally{challenges: 1, responses: 1, macs: 6, gnbKeys: 1}},
		{"asn1/captures/ngap-roaming.pcapng", "465b5ce8b199b49faa5f0a2ee238a6bc", "e8ed289deba952e4283b54e88e6183ca", "999-70",
			tally{challenges: 1, responses: 1, macs: 8, gnbKeys: 1}},

		// One UE here has the wrong key on purpose, and the core sends a message twice more under one count.
		{"field/captures/ngap-ella.pcap", "640f441067cd56f1474cbcacd7a0588f", "cb698a2341629c3241ae01de9d89de4f", "001-01",
			tally{challenges: 7, responses: 6, macs: 49, gnbKeys: 7, wrongResponses: 1, rejects: 1, replays: 2, containers: 1}},
	} {
		t.Run(test.file, func(t *testing.T) {
			t.Parallel()
			f := follower{
				subscriber: security.Milenage{K: security.Key(nastest.Hex(t, test.k)), OPc: security.Key(nastest.Hex(t, test.opc))},
				network:    security.NewServingNetwork(telecom.MustParsePLMN(test.serving)),
				byRANID:    map[string]*followedUE{},
				bySTMSI:    map[uint64]*followedUE{},
			}
			for _, frame := range nastest.Dissect(t, corpus.Path(t, test.file), "-Y", "ngap") {
				f.followFrame(t, frame)
			}
			if f.tally != test.want {
				t.Errorf("checked %+v, want %+v", f.tally, test.want)
			}
		})
	}
}

// A follower plays both sides of every UE in a capture.
type follower struct {
	tally
	subscriber security.Milenage
	network    security.ServingNetwork
	byRANID    map[string]*followedUE
	bySTMSI    map[uint64]*followedUE
}

type followedUE struct {
	imsi     nas.IMSI
	response security.Response
	kamf     security.Key256
	sides    [2]security.Context // by the direction that each sends in
}

func (f *follower) followFrame(t *testing.T, frame []nastest.Field) {
	const initialUEMessage, uplinkNASTransport = "15", "46"
	var number, procedure, ranID string
	for _, field := range frame {
		switch field.Name {
		case "frame.number":
			number = field.Show
		case "ngap.procedureCode":
			procedure = field.Show
		case "ngap.RAN_UE_NGAP_ID":
			ranID = field.Show
		case "ngap.SecurityKey":
			ue := f.byRANID[ranID]
			if security.KgNB(ue.kamf, ue.sides[security.Downlink].UplinkCount()) != security.Key256(nastest.Hex(t, field.Hex)) {
				t.Errorf("frame %s: KgNB differs", number)
			}
			f.gnbKeys++
		case "ngap.NAS_PDU", "ngap.pDUSessionNAS_PDU":
			pdu, direction := nastest.Hex(t, field.Hex), security.Downlink
			if procedure == initialUEMessage || procedure == uplinkNASTransport {
				direction = security.Uplink
			}
			if procedure == initialUEMessage {
				f.byRANID[ranID] = f.identify(pdu)
			}
			if err := f.follow(f.byRANID[ranID], pdu, direction); err != nil {
				t.Errorf("frame %s: %v", number, err)
			}
		}
	}
}

func (f *follower) identify(initial []byte) *followedUE {
	var summary nas.Summary
	summary.Read(initial, nas.CipherUnknown)
	if ue := f.bySTMSI[summary.STMSI.Value]; ue != nil {
		return ue
	}
	return new(followedUE)
}

func (f *follower) follow(ue *followedUE, pdu []byte, direction security.Direction) error {
	header, plain, err := nas.ParseHeader(pdu)
	if err == nil && header.Type == nas.ProtectedNewContext {
		err = ue.takeIntoUse(plain)
	}
	if err == nil && header.Type != nas.Plain {
		plain, err = ue.sides[1-direction].Unprotect(nil, pdu)
		if errors.Is(err, security.ErrReplay) {
			f.replays++
			return nil
		}
		f.macs++
	}
	if err != nil {
		return err
	}

	var summary nas.Summary
	summary.Read(plain, nas.CipherNull)
	ue.imsi = max(ue.imsi, summary.IMSI)
	if summary.STMSI.Present && direction == security.Downlink {
		f.bySTMSI[summary.STMSI.Value] = ue
	}
	message, err := decode(plain)
	if err != nil {
		return err
	}
	return f.check(ue, message)
}

func (ue *followedUE) takeIntoUse(plain []byte) error {
	var command nas.SecurityModeCommand
	err := command.Decode(plain)
	for side := security.Uplink; side <= security.Downlink && err == nil; side++ {
		ue.sides[side], err = security.NewContext(ue.kamf, command.Ciphering, command.Integrity, side)
	}
	return err
}

func (f *follower) check(ue *followedUE, message nas.Message) (err error) {
	switch m := message.(type) {
	case *nas.AuthenticationRequest:
		f.challenges++
		ue.response, err = f.subscriber.Authenticate([16]byte(m.RAND), [16]byte(m.AUTN), f.network)
		ue.kamf = security.KAMF(security.KSEAF(ue.response.KAUSF, f.network), ue.imsi, m.ABBA)
	case *nas.AuthenticationResponse:
		if bytes.Equal(m.RESStar, ue.response.RESStar[:]) {
			f.responses++
		} else {
			f.wrongResponses++
		}
	case *nas.AuthenticationReject:
		f.rejects++
	case *nas.ServiceRequest:
		f.containers++
		ue.sides[security.Downlink].DecipherContainer(m.Container)
		err = m.Decode(m.Container)
	case *nas.RegistrationAccept:
		if !m.GUTI.Present || m.TAIList == nil || len(slices.Collect(m.AllowedNSSAI.All())) == 0 || !m.T3512.Present {
			return fmt.Errorf("an IE is lost: %+v", m)
		}
	case *nas.SecurityModeComplete:
		_, err = decode(m.Container)
	case *nas.ULNASTransport:
		_, err = decode(m.Payload)
	case *nas.DLNASTransport:
		var accept nas.SessionEstablishmentAccept
		if accept.Decode(m.Payload) == nil && accept.Address.IPv4 == [4]byte{} {
			return fmt.Errorf("the address is lost: %+v", accept)
		}
		_, err = decode(m.Payload)
	}
	return err
}

// decode reads a plain message of any type.
func decode(plain []byte) (nas.Message, error) {
	want, err := nas.TypeOf(plain)
	for _, message := range nastest.Samples() {
		if sample, _ := nas.TypeOf(message.Append(nil)); sample == want {
			return message, message.Decode(plain)
		}
	}
	return nil, errors.Join(err, fmt.Errorf("there is no struct for a %v", want))
}

package nas_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/nastest"
)

// shown is some of what tshark must say of the samples of each type.
var shown = map[nas.Type][]string{
	nas.TypeRegistrationRequest: {
		"initial registration (1)", "periodic registration updating (3)", "Follow-on request pending", "NAS key set identifier: 7",
		"(310)", "(410)", "MSIN: 123456789", "128-5G-EA2: Supported", "128-5G-IA2: Supported", "PSI(10): uplink data are pending",
	},
	nas.TypeRegistrationAccept: {
		"3GPP access (1)", "SMS over NAS: Allowed", "AMF Region ID: 202", "AMF Set ID: 1016", "AMF Pointer: 5", "(0xc0000001)",
		"TAC: 258", "(SD): 1056816", "GPRS Timer: 60 min", "GPRS Timer: 60 sec",
	},
	nas.TypeDeregistrationRequest:        {"Switch off: Switch off", "NAS key set identifier: 3"},
	nas.TypeNetworkDeregistrationRequest: {"re-registration required"},
	nas.TypeServiceRequest: {
		"NAS key set identifier: 2", "Mobile terminated services (2)", "5G-S-TMSI (4)", "AMF Set ID: 1016",
	},
	nas.TypeConfigurationUpdateCommand: {"Acknowledgement: Requested", "Registration: Not Requested"},
	nas.TypeAuthenticationRequest: {
		"RAND value: 30313233343536373839616263646566", "AUTN value: 30313233343536373839414243444546",
	},
	nas.TypeIdentityResponse: {"Routing indicator: 1234", "profile A (1)", "key identifier: 7", "IMEI: 490154203237518"},
	nas.TypeSecurityModeCommand: {
		"(null ciphering algorithm) (0)", "128-5G-IA2 (2)", "IMEISV requested (1)", "(RINMR): Requested",
	},
	nas.TypeSecurityModeComplete: {"IMEISV: 4901542032375101"},
	nas.TypeULNASTransport:       {"identity value 5 (5)", "Initial request (1)", "DNN: internet"},
	nas.TypeSessionEstablishmentAccept: {
		"transaction identity: 9", "SSC mode 2 (2)", "is the default QoS rule",
		"Match-all type (1)", "Qos flow identifier: 3", "5QI: 9",
		"downlink: 200 Mbps", "uplink: 100 Mbps", "10.45.0.2", "::0:0:0:1",
	},
}

func TestTsharkReadsWhatWeWrite(t *testing.T) {
	const firstUserLinkType = 147
	samples := nastest.Samples()
	var capture bytes.Buffer
	writer := pcapgo.NewWriter(&capture)
	err := writer.WriteFileHeader(65535, firstUserLinkType)
	for _, message := range samples {
		pdu := message.Append(nil)
		err = errors.Join(err, writer.WritePacket(gopacket.CaptureInfo{CaptureLength: len(pdu), Length: len(pdu)}, pdu))
	}
	file := filepath.Join(t.TempDir(), "nas.pcap")
	if err := errors.Join(err, os.WriteFile(file, capture.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	frames := nastest.Dissect(t, file, "-o", "nas-5gs.null_decipher:TRUE",
		"-o", `uat:user_dlts:"User 0 (DLT=147)","nas-5gs","0","","0",""`)
	if len(frames) != len(samples) {
		t.Fatalf("%d frames of %d messages", len(frames), len(samples))
	}

	dissections := map[nas.Type]string{}
	for i, message := range samples {
		pdu := message.Append(nil)
		messageType, _ := nas.TypeOf(pdu)
		var names []string
		for _, field := range frames[i] {
			dissections[messageType] += field.Line + "\n"
			switch {
			case strings.HasPrefix(field.Name, "_ws."):
				t.Errorf("%v: tshark says %s", messageType, field.Line)
			case strings.HasSuffix(field.Name, "m.message_type"), strings.HasSuffix(field.Name, "m_cause"):
				_, name, _ := strings.Cut(field.Line, ": ")
				names = append(names, name)
			}
		}
		slices.Sort(names)
		if want := namesInSummary(pdu); !slices.Equal(names, want) {
			t.Errorf("tshark finds %q, and we find %q", names, want)
		}
	}
	for messageType, lines := range shown {
		for _, line := range lines {
			if !strings.Contains(dissections[messageType], line) {
				t.Errorf("%v: tshark does not say %q:\n%s", messageType, line, dissections[messageType])
			}
		}
	}
}

// namesInSummary returns a PDU's message types and causes, sorted, as tshark writes them.
func namesInSummary(pdu []byte) (names []string) {
	var summary nas.Summary
	summary.Read(pdu, nas.CipherUnknown)
	for _, part := range summary.Parts {
		names = append(names, fmt.Sprintf("%s (%#02x)", part.Name, part.Type))
		if part.Cause.Present {
			names = append(names, fmt.Sprintf("%s (%d)", part.CauseName(), part.Cause.Value))
		}
	}
	slices.Sort(names)
	return names
}

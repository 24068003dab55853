package rrc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/internal/corpus"
)

// TestSameOnTheWireAsTheStandard decodes our messages by the whole of TS 36.331.
// Each must be the message that we mean, hold our values under the standard's
// names, leave no bit over, and encode again to the same octets.
func TestSameOnTheWireAsTheStandard(t *testing.T) {
	spec, err := dynamic.Load(corpus.Path(t, "asn1", "specs", "lte-rrc"))
	if err != nil {
		t.Fatal(err)
	}
	check := func(typeName string, uper []byte, wants ...string) {
		t.Helper()
		typ, err := spec.Type(typeName)
		if err != nil {
			t.Fatal(err)
		}
		value, err := typ.Decode(asn1.UPER, uper)
		if err != nil {
			t.Fatalf("%x: %v", uper, err)
		}
		text, err := json.Marshal(value)
		if err != nil || bytes.Contains(text, []byte(`"_`)) {
			t.Fatalf("%x has content that the standard does not know: %s, %v", uper, text, err)
		}
		for _, want := range wants {
			if !strings.Contains(string(text), want) {
				t.Fatalf("%s\nlacks %s", text, want)
			}
		}
		if again, err := typ.Append(asn1.UPER, nil, value); err != nil || !bytes.Equal(again, uper) {
			t.Fatalf("%x encodes again as %x, %v", uper, again, err)
		}
	}
	is := func(m message, wants ...string) {
		t.Helper()
		check(m.channel.String()+"-Message", m.uper, wants...)
	}

	c := new(codec)
	is(rejection(c), `"rrcConnectionReject-r8":{"waitTime":1}`)
	is(identity(0).releaseAt(c, 1, nil), `"rrcConnectionRelease-r8":{"releaseCause":"other"}`)
	is(message{dlDCCH, must(NeighbourList(1024).AppendUPER(nil))}, `"measObjectId":32`, `"cellIndex":32`)

	distinct := map[identity]bool{}
	for id := range uint32(200) {
		p := newPhone(id)
		distinct[p.identity] = true
		step := func(name string, step int) string {
			return fmt.Sprintf(`"%s":{"rrc-TransactionIdentifier":%d,`, name, p.transaction(step))
		}
		is(p.request(c), fmt.Sprintf(`"randomValue":"%010x"},"establishmentCause":"mo-Signalling"`, uint64(p.identity)))
		is(p.setup(c), step("rrcConnectionSetup", setupStep),
			`"t-PollRetransmit":"ms45","pollPDU":"pInfinity","pollByte":"kBinfinity","maxRetxThreshold":"t4"`, `"t-Reordering":"ms35"`,
			`"maxHARQ-Tx":"n4","periodicBSR-Timer":"sf20","retxBSR-Timer":"sf320"`, `"p-a":"dB0"`,
			fmt.Sprintf(`"sr-PUCCH-ResourceIndex":%d,"sr-ConfigIndex":%d,"dsr-TransMax":"n64"`, p.identity%2048, p.identity%158))
		is(p.setupComplete(c), step("rrcConnectionSetupComplete", setupStep), fmt.Sprintf(`"dedicatedInfoNAS":"%x"`, p.attachRequest()))
		is(p.securityMode(c, p.subscriber), step("securityModeCommand", securityStep),
			fmt.Sprintf(`"cipheringAlgorithm":"eea%d`, bestAlgorithm(p.ciphers)), fmt.Sprintf(`"integrityProtAlgorithm":"eia%d`, bestAlgorithm(p.integrity)))
		is(p.securityModeComplete(c), step("securityModeComplete", securityStep))
		is(p.enquiry(c), step("ueCapabilityEnquiry", capabilityStep), `"ue-CapabilityRequest":["eutra"]`)

		information := p.capabilityInformation(c)
		is(information, step("ueCapabilityInformation", capabilityStep))
		if err := c.decode(information); err != nil {
			t.Fatal(err)
		}
		check("UE-EUTRA-Capability", c.ulDCCH.Message.GetC1().GetCapabilityInformation().GetForm().GetR8().Containers[0].Capability,
			`{"bandEUTRA":3,"halfDuplex":false}`, `"interRAT-Parameters":{}`, fmt.Sprintf(`"ue-Category":%d`, 1+p.features%5))

		is(p.reconfiguration(c, p.measurements(p.bands), p.subscriber, proof{}), step("rrcConnectionReconfiguration", reconfigurationStep),
			`"carrierFreq":1575,"allowedMeasBandwidth":"mbw100"`, `"cellIndividualOffset":"dB0"`,
			`"eps-BearerIdentity":5,"drb-Identity":1,"pdcp-Config":{"discardTimer":"infinity","rlc-AM":{"statusReportRequired":true}`,
			`"priority":11,"prioritisedBitRate":"kBps8","bucketSizeDuration":"ms100","logicalChannelGroup":3`)
		is(p.reconfigurationComplete(c), step("rrcConnectionReconfigurationComplete", reconfigurationStep))
		is(p.detach(c), fmt.Sprintf(`"ulInformationTransfer-r8":{"dedicatedInfoType":{"dedicatedInfoNAS":"%x"}}`, p.detachRequest()))
		is(p.release(c, id), step("rrcConnectionRelease", releaseStep), fmt.Sprintf(`"redirectedCarrierInfo":{"eutra":%d}`, 1200+id))
	}
	if len(distinct) != 200 {
		t.Errorf("200 UEs have %d identities", len(distinct))
	}
}

package overlay

// These are the programs of the documentation, built against the published specifications.

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	lte "github.com/busyhour/busyhour/internal/conformance/overlay/lte_rrc"
	"github.com/busyhour/busyhour/internal/conformance/overlay/ngap"
)

func Example_ngSetup() {
	plmn := ngap.PLMNIdentity{0x00, 0xf1, 0x10}
	pdu := ngap.NewNGAPPDU_(&ngap.NGSetupRequest{
		GlobalRANNodeID: &ngap.GlobalRANNodeID{Alt: &ngap.GlobalRANNodeID_GlobalGNBID{
			PLMNIdentity: plmn,
			GNBID:        ngap.GNBID{Alt: new(ngap.GNBID_GNBID(asn1.Bits(1, 22)))},
		}},
		RANNodeName: asn1.Some[ngap.RANNodeName]("gnb-1"),
		SupportedTAList: ngap.SupportedTAList{{
			TAC: ngap.TAC{0, 0, 1},
			BroadcastPLMNList: ngap.BroadcastPLMNList{{
				PLMNIdentity:        plmn,
				TAISliceSupportList: ngap.SliceSupportList{{SNSSAI: ngap.SNSSAI{SST: ngap.SST{1}}}},
			}},
		}},
		DefaultPagingDRX: asn1.Some(ngap.PagingDRX_V128),
	})
	b, err := pdu.AppendAPER(nil)
	fmt.Printf("%x %v\n", b, err)
	// Output: 00150030000004001b00080000f11000000004005240070200676e622d310066000d00000000010000f110000000080015400140 <nil>
}

func Example_fiveLevelsDown() {
	var m lte.DLDCCHMessage
	err := m.UnmarshalUPER([]byte{0x20, 0x04, 0x00, 0x0d, 0x58})
	nas := m.Message.GetRRCConnectionReconfiguration().GetCriticalExtensions().
		GetRRCConnectionReconfigurationR8().GetDedicatedInfoNASList()
	fmt.Printf("%x %v\n", nas, err)
	// Output: [ab] <nil>
}

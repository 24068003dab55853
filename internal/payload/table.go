package payload

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A name identifies a type in a standard. As a key of the table it may also be
// Type.member, or the id of an IE, for an OCTET STRING that has no name of its own.
type name struct {
	standard standard
	name     string
}

// A standard is identified by the prefix of its modules' names.
type standard string

const (
	nr    standard = "NR-"
	lte   standard = "EUTRA-"
	f1ap  standard = "F1AP-"
	ngap  standard = "NGAP-"
	s1ap  standard = "S1AP-"
	ranap standard = "RANAP-"
	x2ap  standard = "X2AP-"
	xnap  standard = "XnAP-"
	e2ap  standard = "E2AP-"
	e2sm  standard = "E2SM-"
)

// A content is what the strings in one place may hold.
type content struct {
	types []name

	// choose picks among the types. If it is nil there is only one.
	choose func(*snapshot, interpret.Trail) (interpret.Payload, error)
}

// always returns the content of a place that always holds one type.
func always(standard standard, typeName string) *content {
	return &content{types: []name{{standard, typeName}}}
}

// table says what the strings in each place hold.
var table = map[name]*content{
	// TS 38.473 9.2 and 9.3.1
	{f1ap, "RRCContainer"}:                          rrcContainer,
	{f1ap, "RRCContainer-RRCSetupComplete"}:         always(nr, "UL-DCCH-Message"),
	{f1ap, "DUtoCURRCContainer"}:                    always(nr, "CellGroupConfig"),
	{f1ap, "CellGroupConfig"}:                       always(nr, "CellGroupConfig"),
	{f1ap, "CG-Config"}:                             always(nr, "CG-Config"),
	{f1ap, "CG-ConfigInfo"}:                         always(nr, "CG-ConfigInfo"),
	{f1ap, "DRX-Config"}:                            always(nr, "DRX-Config"),
	{f1ap, "HandoverPreparationInformation"}:        always(nr, "HandoverPreparationInformation"),
	{f1ap, "MeasConfig"}:                            always(nr, "MeasConfig"),
	{f1ap, "MeasGapConfig"}:                         always(nr, "MeasGapConfig"),
	{f1ap, "MeasGapSharingConfig"}:                  always(nr, "MeasGapSharingConfig"),
	{f1ap, "MeasurementTimingConfiguration"}:        always(nr, "MeasurementTimingConfiguration"),
	{f1ap, "MIB-message"}:                           always(nr, "MIB"),
	{f1ap, "SIB1-message"}:                          always(nr, "SIB1"),
	{f1ap, "SibtypetobeupdatedListItem.sIBmessage"}: otherSIB(),
	{f1ap, "UEAssistanceInformation"}:               always(nr, "UEAssistanceInformation"),
	{f1ap, "UE-CapabilityRAT-ContainerList"}:        always(nr, "UE-CapabilityRAT-ContainerList"),

	{f1ap, "Served-Cell-Information.measurementTimingConfiguration"}: always(nr, "MeasurementTimingConfiguration"),

	// TS 38.413 9.3.1
	{ngap, "SourceToTarget-TransparentContainer"}:         handoverContainer(ngap, sourceToTarget),
	{ngap, "TargetToSource-TransparentContainer"}:         handoverContainer(ngap, targetToSource),
	{ngap, "TargettoSource-Failure-TransparentContainer"}: failureContainer,
	{ngap, "RRCContainer"}:                                ngRANContainer,
	{ngap, "UERadioCapability"}:                           radioCapability(nr, lte, idEUTRAFormatInNGAP),

	// TS 36.413 9.2.1
	{s1ap, "Source-ToTarget-TransparentContainer"}: handoverContainer(s1ap, sourceToTarget),
	{s1ap, "Target-ToSource-TransparentContainer"}: handoverContainer(s1ap, targetToSource),
	{s1ap, "RRC-Container"}:                        eNBContainer,
	{s1ap, "UERadioCapability"}:                    radioCapability(lte, nr, idNRFormatInS1AP),

	// TS 36.423 9.1
	{x2ap, "RRC-Context"}:                               always(lte, "HandoverPreparationInformation"),
	{x2ap, "TargeteNBtoSource-eNBTransparentContainer"}: always(lte, "HandoverCommand"),
	{x2ap, "MeNBtoSgNBContainer"}:                       always(nr, "CG-ConfigInfo"),
	{x2ap, "SgNBtoMeNBContainer"}:                       always(nr, "CG-Config"),

	// TS 38.423 9.1, between gNBs
	{xnap, "UEContextInfoHORequest.rrc-Context"}:        always(nr, "HandoverPreparationInformation"),
	{xnap, "id-Target2SourceNG-RANnodeTranspContainer"}: always(nr, "HandoverCommand"),

	// TS 38.331 6.3.3 and TS 36.331 6.3.6
	{nr, "UE-CapabilityRAT-Container.ue-CapabilityRAT-Container"}: capabilityOfRAT,
	{lte, "UE-CapabilityRAT-Container.ueCapabilityRAT-Container"}: capabilityOfRAT,

	// O-RAN E2AP 9.2. Each service model puts its own name before these type names.
	{e2ap, "RANfunctionDefinition"}:     ofServiceModel("RANfunction-Description", "RANFunctionDefinition"),
	{e2ap, "RICeventTriggerDefinition"}: ofServiceModel("EventTriggerDefinition", "EventTrigger"),
	{e2ap, "RICactionDefinition"}:       ofServiceModel("ActionDefinition"),
	{e2ap, "RICindicationHeader"}:       ofServiceModel("IndicationHeader"),
	{e2ap, "RICindicationMessage"}:      ofServiceModel("IndicationMessage"),
	{e2ap, "RICcallProcessID"}:          ofServiceModel("CallProcessID"),
	{e2ap, "RICcontrolHeader"}:          ofServiceModel("ControlHeader"),
	{e2ap, "RICcontrolMessage"}:         ofServiceModel("ControlMessage"),
	{e2ap, "RICcontrolOutcome"}:         ofServiceModel("ControlOutcome"),
	{e2ap, "RICqueryHeader"}:            ofServiceModel("QueryHeader"),
	{e2ap, "RICqueryDefinition"}:        ofServiceModel("QueryDefinition"),
	{e2ap, "RICqueryOutcome"}:           ofServiceModel("QueryOutcome"),
}

// usualRule returns the rule in which a standard's types are sent, or 0 if it is not known.
func usualRule(t *schema.Type) asn1.Rule {
	isOf := func(s standard) bool { return strings.HasPrefix(t.Module, string(s)) }
	switch {
	case input.IsRRCModule(t.Module), strings.HasSuffix(t.Module, "-InterNodeDefinitions"), isOf("LPP-"):
		return asn1.UPER
	case slices.ContainsFunc([]standard{f1ap, ngap, s1ap, ranap, x2ap, xnap, e2ap, e2sm, "E1AP-", "NRPPA-", "LPPA-"}, isOf):
		return asn1.APER
	}
	return 0
}

package payload

import (
	"slices"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// A name is that of a type in a standard. As a place in the table it may also be
// Type.member, or the id of an IE, for an OCTET STRING that has no name of its own.
type name struct {
	standard standard
	name     string
}

// A standard is how the names of its modules begin.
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
	choose func(*context, interpret.Trail) (interpret.Payload, error)
}

func always(standard standard, typeName string) *content {
	return &content{types: []name{{standard, typeName}}}
}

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
	{ngap, "TargettoSource-Failure-TransparentContainer"}: always(ngap, "TargetNGRANNode-ToSourceNGRANNode-FailureTransparentContainer"),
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

	// O-RAN E2AP 9.2. The names are the ends of those that the service models have.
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

// A catalog is the table and the user's paths, in terms of the specifications at hand.
// What it says does not change once messages are read.
type catalog struct {
	specs    *schema.Schema
	isNested bool
	opens    []resolvedOpen
	only     map[*schema.Type]bool // if not nil, the strings that isNested applies to

	places   map[*schema.Type]*content  // those for which some type is given
	payloads map[name]interpret.Payload // for each type that is given

	hasServiceModel bool

	mayHold sync.Map // the answers of MayHold so far, by *schema.Type
}

func newCatalog(specs *schema.Schema, isNested bool) *catalog {
	c := &catalog{specs: specs, isNested: isNested, places: map[*schema.Type]*content{}, payloads: map[name]interpret.Payload{}}
	defined := definitionsOf(specs)
	for place, content := range table {
		for _, typeName := range content.types {
			t := defined[typeName]
			if t == nil || specs.Supports(t) != nil {
				continue
			}
			c.payloads[typeName] = interpret.Payload{Type: t, Name: t.Module + "." + t.Name, Rule: usualRule(t)}
			c.hasServiceModel = c.hasServiceModel || typeName.standard == e2sm
		}
		if !slices.ContainsFunc(content.types, c.has) {
			continue
		}
		for _, t := range defined.stringsAt(place) {
			c.places[t] = content
		}
	}
	return c
}

func (c *catalog) has(typeName name) bool {
	return c.payloads[typeName].Type != nil
}

func (c *catalog) opensAnything() bool {
	return len(c.opens) > 0 || len(c.only) > 0 || c.isNested && len(c.places) > 0
}

// MayHold reports whether a value of t may have a payload or a CONTAINING string in it.
func (c *catalog) MayHold(t *schema.Type) bool {
	answer, isKnown := c.mayHold.Load(t)
	if !isKnown {
		answer = slices.ContainsFunc(valuepath.TypesWithin(t), func(t *schema.Type) bool {
			return interpret.CanOpen(t) && (t.Contains != nil || len(c.opened(t)) > 0)
		})
		c.mayHold.Store(t, answer)
	}
	return answer.(bool)
}

// contentOf returns what the table has for a string of type t, or nil.
func (c *catalog) contentOf(t *schema.Type) *content {
	for ; t != nil; t = t.Base {
		if content := c.places[t]; content != nil {
			return content
		}
	}
	return nil
}

// definitions are the types of the standards in the table.
type definitions map[name]*schema.Type

func definitionsOf(specs *schema.Schema) definitions {
	defined := definitions{}
	for _, t := range specs.Types {
		if end := strings.IndexByte(t.Module, '-'); end > 0 {
			defined[name{standard(t.Module[:end+1]), t.Name}] = t
		}
	}
	return defined
}

// stringsAt returns the types of the strings in a place.
func (d definitions) stringsAt(place name) (types []*schema.Type) {
	typeName, memberName, isMember := strings.Cut(place.name, ".")
	switch t := d[name{place.standard, typeName}]; {
	case strings.HasPrefix(place.name, "id-"):
		types = d.valuesOfIE(place)
	case t != nil && !isMember:
		types = append(types, t)
	case t != nil && t.Field(memberName) != nil:
		types = append(types, t.Field(memberName).Type)
	}
	return slices.DeleteFunc(types, func(t *schema.Type) bool { return t == nil || t.Kind != schema.OctetString })
}

// valuesOfIE returns the type that an IE has in each message of its standard.
func (d definitions) valuesOfIE(id name) (types []*schema.Type) {
	for message, t := range d {
		if message.standard != id.standard || !isMessage(t) || t.Fields[0].Type.IEField() == nil {
			continue
		}
		fields := t.Fields[0].Type.IEField().Fields
		for _, row := range fields[ieValue].Type.Table.Rows {
			if row.Object.Refs[fields[ieID].Type.Column] == id.name {
				types = append(types, row.Type)
			}
		}
	}
	return types
}

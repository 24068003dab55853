package payload

import (
	"maps"
	"slices"

	"github.com/busyhour/busyhour/internal/interpret"
)

// A handover's containers are in the protocol of its target, whichever protocol carries them.
var (
	sourceToTarget = map[standard]name{
		ngap:  {ngap, "SourceNGRANNode-ToTargetNGRANNode-TransparentContainer"},
		s1ap:  {s1ap, "SourceeNB-ToTargeteNB-TransparentContainer"},
		ranap: {ranap, "SourceRNC-ToTargetRNC-TransparentContainer"},
	}
	targetToSource = map[standard]name{
		ngap:  {ngap, "TargetNGRANNode-ToSourceNGRANNode-TransparentContainer"},
		s1ap:  {s1ap, "TargeteNB-ToSourceeNB-TransparentContainer"},
		ranap: {ranap, "TargetRNC-ToSourceRNC-TransparentContainer"},
	}
)

// failureContainer is what the target of a failed handover sends back in NGAP.
var failureContainer = always(ngap, "TargetNGRANNode-ToSourceNGRANNode-FailureTransparentContainer")

// targets has the protocol of the target for each HandoverType. GERAN's containers are not in ASN.1.
var targets = map[string]standard{
	"intra5gs": ngap, "eps-to-5gs": ngap,
	"intralte": s1ap, "fivegs-to-eps": s1ap, "utrantolte": s1ap, "gerantolte": s1ap,
	"ltetoutran": ranap, "fivegs-to-utran": ranap,
}

// idHandoverType has the id of the IE HandoverType in each protocol.
var idHandoverType = map[standard]int64{ngap: 29, s1ap: 1}

// handoverContainer returns the content of a container in the protocol carrier. The map has its type for each target.
func handoverContainer(carrier standard, types map[standard]name) *content {
	choose := func(c *snapshot, trail interpret.Trail) (interpret.Payload, error) {
		target := carrier // an acknowledgement has no HandoverType, and comes from the target
		if handoverType := ie(messageAround(trail), idHandoverType[carrier]); handoverType != nil {
			target = targets[text(handoverType)]
		}
		return c.payloads[types[target]], nil
	}
	return &content{slices.Collect(maps.Values(types)), choose}
}

const (
	preparationInformation = "HandoverPreparationInformation"
	handoverCommand        = "HandoverCommand"
)

// ngRANContainer is the RRC in NGAP's containers.
var ngRANContainer = &content{
	types: []name{{nr, preparationInformation}, {lte, preparationInformation}, {nr, handoverCommand}},
	choose: func(c *snapshot, trail interpret.Trail) (interpret.Payload, error) {
		switch container := holder(trail); {
		case typeNameOf(container) == targetToSource[ngap].name:
			return c.payloads[name{nr, handoverCommand}], nil
		case alternativeName(member(container, "targetCell-ID")) == "eUTRA-CGI":
			return c.payloads[name{lte, preparationInformation}], nil
		case typeNameOf(container) == sourceToTarget[ngap].name:
			return c.payloads[name{nr, preparationInformation}], nil
		}
		return interpret.Payload{}, nil
	},
}

// eNBContainer is the RRC in S1AP's containers.
var eNBContainer = &content{
	types: []name{{lte, preparationInformation}, {lte, handoverCommand}},
	choose: func(c *snapshot, trail interpret.Trail) (interpret.Payload, error) {
		switch typeNameOf(holder(trail)) {
		case sourceToTarget[s1ap].name:
			return c.payloads[name{lte, preparationInformation}], nil
		case targetToSource[s1ap].name:
			return c.payloads[name{lte, handoverCommand}], nil
		}
		return interpret.Payload{}, nil
	},
}

// These IEs have a UE's capabilities in the RRC of the other generation.
const (
	idEUTRAFormatInNGAP = 265
	idNRFormatInS1AP    = 315
)

// radioCapability returns the content of UERadioCapability. It is in the usual RRC,
// except in the IE with the id otherID, where it is in the other.
func radioCapability(usual, other standard, otherID int64) *content {
	const typeName = "UERadioAccessCapabilityInformation"
	choose := func(c *snapshot, trail interpret.Trail) (interpret.Payload, error) {
		if idAround(trail) == otherID {
			return c.payloads[name{other, typeName}], nil
		}
		return c.payloads[name{usual, typeName}], nil
	}
	return &content{[]name{{usual, typeName}, {other, typeName}}, choose}
}

// capabilities has the type of a UE's capabilities for each rat-Type.
var capabilities = map[string]name{
	"nr":       {nr, "UE-NR-Capability"},
	"eutra-nr": {nr, "UE-MRDC-Capability"},
	"eutra":    {lte, "UE-EUTRA-Capability"},
}

// capabilityOfRAT is the content of RRC's container for the capabilities in one radio technology.
var capabilityOfRAT = &content{
	types: slices.Collect(maps.Values(capabilities)),
	choose: func(c *snapshot, trail interpret.Trail) (interpret.Payload, error) {
		return c.payloads[capabilities[text(member(holder(trail), "rat-Type"))]], nil
	},
}

package payload

import (
	"fmt"
	"maps"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
)

// A serviceModel is an O-RAN E2 service model that is defined in ASN.1.
type serviceModel struct {
	name    string // the names of its types begin with this
	lastArc string // of its OID
}

var serviceModels = []*serviceModel{{"E2SM-NI", "1"}, {"E2SM-KPM", "2"}, {"E2SM-RC", "3"}}

// modelOf returns the model of a RANfunction-Item, or nil.
func modelOf(item *schema.Value) *serviceModel {
	// Three arcs follow this prefix: the model's version, the number 2, and the model's lastArc.
	const oranE2 = "1.3.6.1.4.1.53148.1."
	arcs, isORAN := strings.CutPrefix(text(member(item, "ranFunctionOID")), oranE2)
	_, arcs, _ = strings.Cut(arcs, ".")
	for _, model := range serviceModels {
		if isORAN && arcs == "2."+model.lastArc {
			return model
		}
	}

	// Early nodes and simulators send no OID, or one that they made up.
	// So look for the model's name, which is near the start of the definition.
	const nameWithin = 32 // octets
	definition := text(member(item, "ranFunctionDefinition"))
	for _, model := range serviceModels {
		if strings.Contains(definition[:min(len(definition), nameWithin)], "ORAN-"+model.name) {
			return model
		}
	}
	return nil
}

// These are procedure codes and IE ids of E2AP.
const (
	idE2Setup          = 1
	idRICServiceUpdate = 7

	idRANFunctionID        = 5
	idRANFunctionsAdded    = 10
	idRANFunctionsDeleted  = 11
	idRANFunctionsModified = 12
)

// highestFunctionID is the largest valid RAN function id. A lenient decoding lets larger ones through, and they are ignored.
const highestFunctionID = 4095

// ofServiceModel returns the content of a string whose type comes from the service model of its RAN
// function. The type's name is that of the model and one of the given ends, since models differ in those.
func ofServiceModel(ends ...string) *content {
	var all []name
	byModel := map[*serviceModel][]name{}
	for _, model := range serviceModels {
		for _, end := range ends {
			byModel[model] = append(byModel[model], name{e2sm, model.name + "-" + end})
		}
		all = append(all, byModel[model]...)
	}
	choose := func(c *snapshot, trail interpret.Trail) (interpret.Payload, error) {
		model, err := c.modelAt(trail)
		for _, typeName := range byModel[model] {
			if c.has(typeName) {
				return c.payloads[typeName], nil
			}
		}
		return interpret.Payload{}, err
	}
	return &content{all, choose}
}

// modelAt returns the service model of the string at the end of a trail, or nil.
// A function's definition has its OID beside it. Any other string depends on an earlier announcement.
func (c *snapshot) modelAt(trail interpret.Trail) (*serviceModel, error) {
	if item := holder(trail); member(item, "ranFunctionDefinition") != nil {
		return modelOf(item), nil
	}
	id, hasID := number(ie(messageAround(trail), idRANFunctionID))
	model, isAnnounced := c.functions[id]
	switch {
	case !hasID, id < 0, id > highestFunctionID:
		return nil, nil
	case !isAnnounced:
		const text = "the payloads of RAN function %d stay octets where no E2 Setup has announced it; name their types with --open"
		return nil, interpret.Notice(fmt.Sprintf(text, id))
	}
	return model, nil
}

// maxFunctions limits the memory of a session. Past it, all nodes are forgotten, and their messages then get a warning.
const maxFunctions = 1 << 18

// followE2Node returns what was known about the E2 node before the message m, which it sent or received.
// If m announces RAN functions, it stores a new snapshot for the messages that follow.
func (s *Session) followE2Node(m *traffic.Message) *snapshot {
	key := associationOf(m)
	known := s.e2Nodes[key]
	if known == nil {
		known = &s.fixed[notKnown]
	}
	if !mayAnnounce(m) {
		return known
	}

	message := s.decode(m)
	functions := map[int64]*serviceModel{}
	switch typeNameOf(message) {
	case "E2setupRequest": // the node starts again with no functions
	case "RICserviceUpdate":
		maps.Copy(functions, known.functions)
	default:
		return known
	}
	announce(functions, message)

	s.functions += len(functions) - len(known.functions)
	if s.functions+len(s.e2Nodes) > maxFunctions {
		clear(s.e2Nodes)
		s.functions = len(functions)
	}
	s.e2Nodes[key] = &snapshot{catalog: s.catalog, functions: functions}
	return known
}

// mayAnnounce reports whether m may announce RAN functions. It saves decoding the indications,
// which are nearly all of the traffic. In APER, a message's second octet is its procedure code.
func mayAnnounce(m *traffic.Message) bool {
	b := m.Bytes
	return m.Rule != asn1.APER || len(b) > 1 && (b[1] == idE2Setup || b[1] == idRICServiceUpdate)
}

// announce applies to a node's functions the deletions, additions and modifications in a message.
func announce(functions map[int64]*serviceModel, message *schema.Value) {
	for _, listID := range []int64{idRANFunctionsDeleted, idRANFunctionsAdded, idRANFunctionsModified} {
		list := elements(ie(message, listID))
		for i := range list {
			item := member(&list[i], "value")
			switch id, hasID := number(member(item, "ranFunctionID")); {
			case !hasID, id < 0, id > highestFunctionID:
			case listID == idRANFunctionsDeleted:
				delete(functions, id)
			default:
				functions[id] = modelOf(item)
			}
		}
	}
}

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

// A serviceModel is one of O-RAN's that is in ASN.1.
type serviceModel struct {
	name    string // with which those of its types begin
	lastArc string // of its OID
}

var serviceModels = []*serviceModel{{"E2SM-NI", "1"}, {"E2SM-KPM", "2"}, {"E2SM-RC", "3"}}

// modelOf returns the model of a RANfunction-Item, or nil.
func modelOf(item *schema.Value) *serviceModel {
	// The arcs that follow are the model's version, 2, and its own.
	const oranE2 = "1.3.6.1.4.1.53148.1."
	arcs, isORAN := strings.CutPrefix(text(member(item, "ranFunctionOID")), oranE2)
	_, arcs, _ = strings.Cut(arcs, ".")
	for _, model := range serviceModels {
		if isORAN && arcs == "2."+model.lastArc {
			return model
		}
	}
	// Early nodes and simulators send no OID, or one that they made up. A definition begins with the model's name.
	const nameWithin = 32
	definition := text(member(item, "ranFunctionDefinition"))
	for _, model := range serviceModels {
		if strings.Contains(definition[:min(len(definition), nameWithin)], "ORAN-"+model.name) {
			return model
		}
	}
	return nil
}

// The procedures and IEs of E2AP.
const (
	idE2Setup          = 1
	idRICServiceUpdate = 7

	idRANFunctionID        = 5
	idRANFunctionsAdded    = 10
	idRANFunctionsDeleted  = 11
	idRANFunctionsModified = 12
)

// highestFunctionID is the end of their range. A lenient decoding lets others through, which must not be remembered.
const highestFunctionID = 4095

// ofServiceModel is the content of a string that holds a type of its RAN function's model, whose name has one of the ends.
func ofServiceModel(ends ...string) *content {
	var all []name
	byModel := map[*serviceModel][]name{}
	for _, model := range serviceModels {
		for _, end := range ends {
			byModel[model] = append(byModel[model], name{e2sm, model.name + "-" + end})
		}
		all = append(all, byModel[model]...)
	}
	choose := func(c *context, trail interpret.Trail) (interpret.Payload, error) {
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

// modelAt returns that of the RAN function which the end of a trail belongs to, or nil.
func (c *context) modelAt(trail interpret.Trail) (*serviceModel, error) {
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

// maxFunctions bounds the memory of a session. Past it all nodes are forgotten, which their messages then say.
const maxFunctions = 1 << 18

// followE2Node returns what is known of the node that sent or got an E2AP message, and notes any change.
func (s *Session) followE2Node(m *traffic.Message) *context {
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
	case "E2setupRequest":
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
	s.e2Nodes[key] = &context{catalog: s.catalog, functions: functions}
	return known
}

// mayAnnounce spares the decoding of indications, which are nearly all of the traffic.
// In APER a message's second octet is its procedure.
func mayAnnounce(m *traffic.Message) bool {
	b := m.Bytes
	return m.Rule != asn1.APER || len(b) > 1 && (b[1] == idE2Setup || b[1] == idRICServiceUpdate)
}

// announce makes the changes that a message has for a node's functions.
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

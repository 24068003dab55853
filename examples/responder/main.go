//go:build ngap

// Responder is an AMF that knows one procedure, NG Setup. It treats what it does
// not understand by its criticality, as clause 10 of TS 38.413 asks.
//
// It listens on SCTP. If its standard input is a pipe or a file, and -listen is
// not given, it answers lines of hex instead.
package main

import (
	"cmp"
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/examples/internal/hexpipe"
	"github.com/busyhour/busyhour/examples/ngap"
)

var home ngap.PLMNIdentity = telecom.MustParsePLMN("001-01").RAN()

func main() {
	const defaultAddress = "127.0.0.1:38412"
	address := flag.String("listen", "", "the SCTP `address` to listen on (default "+defaultAddress+")")
	flag.Parse()

	var err error
	if *address == "" && hasInput() {
		err = hexpipe.Serve(os.Stdin, os.Stdout, respond)
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = serve(ctx, cmp.Or(*address, defaultAddress), os.Stdout)
		stop()
	}
	if err != nil {
		log.Fatal(err)
	}
}

// hasInput reports whether standard input is a pipe or a file.
func hasInput() bool {
	info, err := os.Stdin.Stat()
	return err == nil && (info.Mode().IsRegular() || info.Mode()&os.ModeNamedPipe != 0)
}

// respond returns the answer to a message, or nil if none is due.
func respond(message []byte) ([]byte, error) {
	var pdu ngap.NGAPPDU
	// Without asn1.RequireIEs, since diagnose treats a missing IE by its criticality.
	err := pdu.UnmarshalAPER(message)
	received := pdu.Message_() // even after an error, as far as it was read
	_, isErrorIndication := received.(*ngap.ErrorIndication)
	setupRequest, isSetup := received.(*ngap.NGSetupRequest)

	var answer ngap.NGAPPDU_Message_
	switch {
	case isErrorIndication: // to answer one, even a broken one, could start an endless exchange
	case err != nil:
		log.Print(err)
		answer = errorIndication(ngap.CauseProtocol_TransferSyntaxError, nil)
	case isSetup:
		answer = setup(setupRequest)
	default:
		answer = unknownProcedure(pdu.GetInitiatingMessage())
	}
	if answer == nil {
		return nil, nil
	}
	return ngap.NewNGAPPDU_(answer).AppendAPER(nil)
}

func setup(request *ngap.NGSetupRequest) ngap.NGAPPDU_Message_ {
	diagnostics, refusal := diagnose(request.IEProblems_())
	if refusal == nil && !slices.ContainsFunc(request.SupportedTAList, servesHome) {
		refusal = &ngap.Cause{Alt: new(ngap.Cause_Misc(ngap.CauseMisc_UnknownPLMNOrSNPN))}
	}
	if refusal != nil {
		log.Printf("refused %q: %v", request.GetRANNodeName(), refusal)
		return &ngap.NGSetupFailure{Cause: refusal, CriticalityDiagnostics: diagnostics}
	}
	return &ngap.NGSetupResponse{
		AMFName:             asn1.Some[ngap.AMFName]("amf-1"),
		ServedGUAMIList:     ngap.ServedGUAMIList{{GUAMI: ngap.GUAMI{PLMNIdentity: home, AMFRegionID: 2, AMFSetID: 1}}},
		RelativeAMFCapacity: asn1.Some[ngap.RelativeAMFCapacity](255),
		PLMNSupportList: ngap.PLMNSupportList{{
			PLMNIdentity:     home,
			SliceSupportList: ngap.SliceSupportList{{SNSSAI: ngap.SNSSAI{SST: ngap.SST{1}}}},
		}},
		CriticalityDiagnostics: diagnostics,
	}
}

func servesHome(area ngap.SupportedTAItem) bool {
	return slices.ContainsFunc(area.BroadcastPLMNList, func(p ngap.BroadcastPLMNItem) bool { return p.PLMNIdentity == home })
}

// diagnose returns what the sender is to be told of its IEs, and why the
// procedure must be refused. Either may be nil (10.3.4.2, 10.3.5, 10.3.6).
func diagnose(problems []asn1.IEProblem) (diagnostics *ngap.CriticalityDiagnostics, refusal *ngap.Cause) {
	var list ngap.CriticalityDiagnosticsIEList
	for _, p := range problems {
		switch {
		case p.Kind == asn1.IERepeated:
			return nil, protocolCause(ngap.CauseProtocol_AbstractSyntaxErrorFalselyConstructedMessage)
		case p.Criticality == asn1.Ignore:
			continue
		case p.Criticality == asn1.Reject:
			refusal = protocolCause(ngap.CauseProtocol_AbstractSyntaxErrorReject)
		}
		item := ngap.CriticalityDiagnosticsIEItem{
			IEID: ngap.ProtocolIEID(p.ID), IECriticality: ngap.Criticality(p.Criticality), TypeOfError: ngap.TypeOfError_NotUnderstood,
		}
		if p.Kind == asn1.IEMissing {
			item.TypeOfError = ngap.TypeOfError_Missing
		}
		list = append(list, item)
	}
	if list == nil {
		return nil, nil
	}
	return &ngap.CriticalityDiagnostics{IEsCriticalityDiagnostics: list[:min(len(list), ngap.MaxnoofErrors)]}, refusal
}

// unknownProcedure answers a request by the criticality that its sender gave it (10.3.4.1).
func unknownProcedure(request *ngap.InitiatingMessage) ngap.NGAPPDU_Message_ {
	if request == nil || request.GetCriticality() == ngap.Criticality_Ignore {
		return nil
	}
	cause := ngap.CauseProtocol_AbstractSyntaxErrorReject
	if request.GetCriticality() == ngap.Criticality_Notify {
		cause = ngap.CauseProtocol_AbstractSyntaxErrorIgnoreAndNotify
	}
	return errorIndication(cause, &ngap.CriticalityDiagnostics{
		ProcedureCode:        request.ProcedureCode,
		ProcedureCriticality: request.Criticality,
		TriggeringMessage:    asn1.Some(ngap.TriggeringMessage_InitiatingMessage),
	})
}

func errorIndication(cause ngap.CauseProtocol, diagnostics *ngap.CriticalityDiagnostics) ngap.NGAPPDU_Message_ {
	return &ngap.ErrorIndication{Cause: protocolCause(cause), CriticalityDiagnostics: diagnostics}
}

func protocolCause(cause ngap.CauseProtocol) *ngap.Cause {
	return &ngap.Cause{Alt: new(ngap.Cause_Protocol(cause))}
}

package overlay

import (
	"testing"

	"github.com/busyhour/busyhour/internal/conformance"
	"github.com/busyhour/busyhour/internal/conformance/overlay/e2ap"
	"github.com/busyhour/busyhour/internal/conformance/overlay/f1ap"
	"github.com/busyhour/busyhour/internal/conformance/overlay/ngap"
	"github.com/busyhour/busyhour/internal/conformance/overlay/s1ap"
)

func TestPublishedScanners(t *testing.T) {
	scanners := map[string]conformance.Scanner{
		"e2ap": {Scanner: new(e2ap.E2APPDU_Scanner_), PDU: new(e2ap.E2APPDU)},
		"f1ap": {Scanner: new(f1ap.F1APPDU_Scanner_), PDU: new(f1ap.F1APPDU)},
		"ngap": {Scanner: new(ngap.NGAPPDU_Scanner_), PDU: new(ngap.NGAPPDU)},
		"s1ap": {Scanner: new(s1ap.S1APPDU_Scanner_), PDU: new(s1ap.S1APPDU)},
	}
	for _, spec := range conformance.Published(t) {
		if scanner, ok := scanners[spec.Name]; ok {
			t.Run(spec.Name, func(t *testing.T) { scanner.Run(t, spec, spec.Cases[0].Type, 100) })
		}
	}
}

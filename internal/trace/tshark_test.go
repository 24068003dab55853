package trace

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/corpus"
)

// A pdmlNode is a packet, a protocol or a field of tshark's XML.
type pdmlNode struct {
	Name     string     `xml:"name,attr"`
	Show     string     `xml:"show,attr"`
	Children []pdmlNode `xml:",any"`
}

// A sighting is what both programs say of a message.
type sighting struct {
	Frame   int
	Message string // in lower case, without hyphens
	Types   []int  // of NAS
	Causes  []int
}

func plainName(name string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name))
}

// messageHolders gives, for each of tshark's protocols, the field whose first child is the message.
var messageHolders = map[string]string{
	"ngap": "ngap.value_element", "s1ap": "s1ap.value_element", "f1ap": "f1ap.value_element", "e2ap": "e2ap.value_element",
	"lte_rrc": "lte-rrc.c1", "tcap": "",
}

func (n *pdmlNode) walk(visit func(*pdmlNode)) {
	visit(n)
	for i := range n.Children {
		n.Children[i].walk(visit)
	}
}

func (n *pdmlNode) sighting(frame int) sighting {
	s := sighting{Frame: frame}
	n.walk(func(field *pdmlNode) {
		number, _ := strconv.ParseInt(field.Show, 0, 0)
		switch field.Name {
		case "nas_5gs.mm.message_type", "nas_5gs.sm.message_type", "nas_eps.nas_msg_emm_type", "nas_eps.nas_msg_esm_type":
			s.Types = append(s.Types, int(number))
		case "nas_5gs.mm.5gmm_cause", "nas_5gs.sm.5gsm_cause", "nas_eps.emm.cause", "nas_eps.esm.cause":
			s.Causes = append(s.Causes, int(number))
		}
		isHolder := field.Name == messageHolders[n.Name] || field == n && messageHolders[n.Name] == ""
		if isHolder && s.Message == "" && len(field.Children) > 0 {
			_, name, _ := strings.Cut(field.Children[0].Name, ".")
			s.Message = plainName(strings.TrimSuffix(name, "_element"))
		}
	})
	return s
}

func askTshark(t *testing.T, capture string) (all []sighting) {
	args := []string{
		"-n", "-r", capture, "-T", "pdml", "-o", "nas-5gs.null_decipher:TRUE", "-o", "sctp.tsn_analysis:TRUE", "-Y", "!tcp",
	}
	// These two are not told by the captures themselves.
	for _, link := range []string{"User 0 (DLT=147)", "User 5 (DLT=152)"} {
		args = append(args, "-o", fmt.Sprintf(`uat:user_dlts:%q,"ngap","0","","0",""`, link))
	}
	if strings.Contains(capture, "e2ap") {
		args = append(args, "-d", "sctp.port==36422,e2ap")
	}
	text, err := exec.CommandContext(t.Context(), "tshark", args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	var pdml pdmlNode
	if err := xml.Unmarshal(text, &pdml); err != nil {
		t.Fatal(err)
	}
	for _, packet := range pdml.Children {
		frame, _ := strconv.Atoi(packet.Children[0].Children[0].Show)
		for _, protocol := range packet.Children {
			if _, ok := messageHolders[protocol.Name]; ok {
				all = append(all, protocol.sighting(frame))
			}
		}
	}
	return all
}

func sightingOf(t *testing.T, line string) sighting {
	var m struct {
		Frame   int
		Message string
		NAS     []struct{ Type, Cause *int }
	}
	if err := json.Unmarshal([]byte(line), &m); err != nil {
		t.Fatal(err)
	}
	s := sighting{Frame: m.Frame, Message: plainName(m.Message)}
	for _, n := range m.NAS {
		if n.Type != nil {
			s.Types = append(s.Types, *n.Type)
		}
		if n.Cause != nil {
			s.Causes = append(s.Causes, *n.Cause)
		}
	}
	return s
}

func TestAgreesWithTshark(t *testing.T) {
	root := corpus.Path(t)
	if _, err := exec.LookPath("tshark"); err != nil {
		corpus.Missing(t, "tshark")
	}
	specs := realSpecs(t)

	captures := slices.Concat(must(filepath.Glob(root+"/asn1/captures/*.pcap*")), must(filepath.Glob(root+"/field/captures/*.pcap*")))
	if len(captures) == 0 {
		t.Fatal("the corpus has no captures")
	}
	for _, capture := range captures {
		t.Run(filepath.Base(capture), func(t *testing.T) {
			t.Parallel()
			r := record(Options{Specs: specs}, capture)
			check(t, "faults", r.badInputs, nil)
			var ours []sighting
			for _, line := range r.json {
				ours = append(ours, sightingOf(t, line))
			}
			check(t, "messages", ours, askTshark(t, capture))
		})
	}
}

package megaco_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/megacotest"
)

// linesOf runs a program whose last argument is a file of that content.
func linesOf(t *testing.T, content []byte, program string, args ...string) []string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(file, content, 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, append(args, file)...)
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) || program == "escript" && cmd.ProcessState.ExitCode() == 3 {
		corpus.Missing(t, program+", from Debian's erlang-megaco or tshark")
	} else if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
}

func TestOTPReadsWhatWeWrite(t *testing.T) {
	t.Parallel()
	type trial struct {
		encoding *codec.Encoding
		message  *megaco.Message
	}
	var trials []trial
	otpSafe := callFlow(t)
	for seed := range otpSeeds {
		otpSafe = append(otpSafe, megacotest.Random(seed, true))
		for _, e := range codec.Encodings[4:] { // any message can be a term
			trials = append(trials, trial{e, megacotest.Random(seed, false)})
		}
	}
	for _, m := range otpSafe {
		for _, e := range codec.Encodings {
			trials = append(trials, trial{e, m})
		}
	}
	var lines []byte
	for _, trial := range trials {
		lines = fmt.Appendf(lines, "%s %d %x\n", trial.encoding.Name, trial.message.Version, encode(t, trial.encoding, trial.message, otp))
	}

	answers := linesOf(t, lines, "escript", filepath.Join("testdata", "reread.escript"))
	if len(answers) != len(trials) {
		t.Fatalf("%d answers to %d messages", len(answers), len(trials))
	}
	for i, trial := range trials {
		// Comparing in compact text forgives only layout, letter case and needless quotes.
		want := encode(t, codec.Compact, trial.message, otp)
		if theirs, err := hex.DecodeString(answers[i]); err != nil {
			t.Errorf("%s: OTP says %.200s of %q", trial.encoding.Name, answers[i], want)
		} else if got := encode(t, codec.Compact, decode(t, trial.encoding, theirs, otp), otp); !bytes.Equal(got, want) {
			t.Errorf("%s: OTP reads %q as %q", trial.encoding.Name, want, got)
		}
	}
}

func TestTsharkDissectsOurBER(t *testing.T) {
	t.Parallel()
	messages := callFlow(t)
	var capture bytes.Buffer
	w := pcapgo.NewWriter(&capture)
	err := w.WriteFileHeader(65535, layers.LinkTypeRaw)
	for _, m := range messages {
		packet := gopacket.NewSerializeBuffer()
		err = errors.Join(err, gopacket.SerializeLayers(packet, gopacket.SerializeOptions{FixLengths: true},
			&layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolUDP, SrcIP: []byte{192, 0, 2, 1}, DstIP: []byte{192, 0, 2, 2}},
			&layers.UDP{SrcPort: 2945, DstPort: 2945}, gopacket.Payload(encode(t, codec.BER, m, standard))))
		size := len(packet.Bytes())
		err = errors.Join(err, w.WritePacket(gopacket.CaptureInfo{CaptureLength: size, Length: size}, packet.Bytes()))
	}
	if err != nil {
		t.Fatal(err)
	}

	frames := linesOf(t, capture.Bytes(), "tshark", "-T", "fields", "-e", "h248.version", "-e", "_ws.expert", "-e", "_ws.malformed", "-r")
	if len(frames) != len(messages) {
		t.Fatalf("%d frames of %d messages", len(frames), len(messages))
	}
	for i, m := range messages {
		// That a reply holds an error is the one thing that tshark may remark on.
		fields := strings.ReplaceAll(frames[i], "Expert Info (Warning/Response): Errored Command", "")
		if strings.TrimSpace(fields) != fmt.Sprint(m.Version) {
			t.Errorf("tshark says %q of %s", frames[i], encode(t, codec.Compact, m, standard))
		}
	}
}

//go:build otp

package callflow

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/corpus"
)

// TestMain lets the test binary play our end, so that both stacks are run alike.
func TestMain(m *testing.M) {
	if args := os.Args[1:]; len(args) == 6 && args[0] == "play" {
		if err := Play(Settings{args[1], args[2], args[3], args[4], args[5]}, os.Stdin, os.Stdout); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

func TestAgainstOTP(t *testing.T) {
	probe := exec.Command("erl", "-noinput", "-eval", "halt(case code:which(megaco) of non_existing -> 1; _ -> 0 end).")
	if err := probe.Run(); err != nil {
		corpus.Missing(t, "Erlang, with Debian's erlang-megaco")
	}
	dir := t.TempDir()
	check(t, BuildOTP(dir))
	for _, otpRole := range []string{"gateway", "controller"} {
		for _, c := range []struct {
			network, encoding string
			loss              float64
			callers, each     int
		}{
			{"udp", "text", 0.2, 200, 50},
			{"udp", "ber", 0.2, 100, 5},
			{"udp", "text", 0, 10, 10},
			{"tcp", "text", 0, 10, 10},
			{"tcp", "ber", 0, 10, 10},
		} {
			t.Run(fmt.Sprintf("OTP %s,%s,%s,loss %v", otpRole, c.network, c.encoding, c.loss), func(t *testing.T) {
				ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
				t.Cleanup(cancel)
				start := func(role, port string) *Program {
					s := Settings{role, c.network, c.encoding, "lossy", port}
					cmd := exec.CommandContext(ctx, os.Args[0], append([]string{"play"}, s.Args()...)...)
					if role == otpRole {
						cmd = OTP(ctx, dir, s)
					}
					p, err := Start(cmd)
					check(t, err)
					t.Cleanup(p.Stop)
					return p
				}
				controller := start("controller", "0")
				port := controller.Greeting
				if c.loss > 0 {
					port = relay(t, port, c.loss, otpRole == "controller")
				}
				gateway := start("gateway", port)
				if gateway.Greeting != "version 3" {
					t.Fatalf("the gateway says %q", gateway.Greeting)
				}
				check(t, controller.Expect(fmt.Sprint("call ", c.callers, c.each), "0 failed"))
				check(t, gateway.Expect("contexts", fmt.Sprint(c.callers*c.each, " created, 0 left")))
				// When OTP detects the version of BER itself, it drops the segment numbers.
				if c.loss == 0 && (c.encoding == "text" || otpRole == "gateway") {
					check(t, controller.Expect("audit", "100 audited"))
				}
			})
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// relay forwards datagrams between the controller's port on loopback and the gateway. It returns the
// port that the gateway must dial. It drops the share loss of the datagrams in each direction.
//
// If lateCopies is set, it also sends a few datagrams again later. That must be off for OTP's gateway,
// which executes a copy that comes after the acknowledgement.
func relay(t *testing.T, port string, loss float64, lateCopies bool) string {
	controller, err := netip.ParseAddrPort("127.0.0.1:" + port)
	check(t, err)
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	_ = conn.SetReadBuffer(4 << 20)
	var seen, lost atomic.Int64
	t.Cleanup(func() {
		conn.Close()
		t.Logf("the relay lost %d of %d datagrams", lost.Load(), seen.Load())
	})
	go func() {
		random := rand.New(rand.NewPCG(1, 1))
		var gateway netip.AddrPort
		buffer := make([]byte, 1<<16)
		for {
			n, from, err := conn.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			to := gateway
			if from != controller {
				gateway, to = from, controller
			}
			seen.Add(1)
			if random.Float64() < loss {
				lost.Add(1)
				continue
			}
			_, _ = conn.WriteToUDPAddrPort(buffer[:n], to)
			if lateCopies && random.Float64() < 0.02 {
				late := append([]byte(nil), buffer[:n]...)
				time.AfterFunc(300*time.Millisecond, func() { _, _ = conn.WriteToUDPAddrPort(late, to) })
			}
		}
	}()
	return strconv.Itoa(conn.LocalAddr().(*net.UDPAddr).Port)
}

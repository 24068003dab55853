package measure

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/prometheus/procfs"
)

func TestResidentCountsAProgramOnce(t *testing.T) {
	// The copy of this test in a child idles, and so does the one that it starts.
	const envDepth = "BUSYHOUR_TEST_DEPTH"
	depth := os.Getenv(envDepth)
	if depth == "++" {
		fmt.Println(os.Getpid())
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), envDepth+"="+depth+"+")
	if depth == "+" {
		cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
		_ = cmd.Run()
		return
	}
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { in.Close(); _ = cmd.Wait() }()
	var grandchild procfs.Proc
	_, err := fmt.Fscan(bufio.NewReader(out), &grandchild.PID)
	if err == nil {
		grandchild, err = procfs.NewProc(grandchild.PID)
	}
	if err != nil {
		t.Fatal(err)
	}
	status, _ := grandchild.NewStatus()
	both := Resident(cmd.Process.Pid)
	summed, _ := Sample(cmd.Process.Pid)
	if both <= int64(status.VmRSS) || both > summed.RSS-int64(status.RssFile)/2 {
		t.Errorf("two copies hold %d bytes; one has %d, %d of them mapped, and the sum is %d",
			both, status.VmRSS, status.RssFile, summed.RSS)
	}
}

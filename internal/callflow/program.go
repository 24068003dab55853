package callflow

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed otp_endpoint.erl
var otpSource []byte

// BuildOTP compiles the Erlang program into the folder dir.
func BuildOTP(dir string) error {
	source := filepath.Join(dir, "otp_endpoint.erl")
	if err := os.WriteFile(source, otpSource, 0o666); err != nil {
		return err
	}
	if out, err := exec.Command("erlc", "-o", dir, source).CombinedOutput(); err != nil {
		return fmt.Errorf("erlc: %w\n%s", err, out)
	}
	return nil
}

// OTP returns the command that runs one end on OTP, with one scheduler. dir is the folder that was
// given to [BuildOTP].
func OTP(ctx context.Context, dir string, s Settings) *exec.Cmd {
	flags := []string{
		"-noshell", "-boot", "no_dot_erlang", "-pa", dir, "+S", "1:1",
		// By default an idle scheduler spins, which would be counted as work.
		"+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none",
		"-run", "otp_endpoint", "main",
	}
	cmd := exec.CommandContext(ctx, "erl", slices.Concat(flags, s.Args(), messages)...)
	cmd.Env = append(cmd.Environ(), "ERL_CRASH_DUMP_SECONDS=0")
	return cmd
}

// A Program is the process of one end.
type Program struct {
	Greeting string // its first line

	cmd      *exec.Cmd
	commands io.WriteCloser
	answers  *bufio.Reader
}

// Start runs a command that plays one end, and waits for its first line.
func Start(cmd *exec.Cmd) (*Program, error) {
	cmd.Stderr = os.Stderr
	commands, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Program{cmd: cmd, commands: commands, answers: bufio.NewReader(answers)}
	p.Greeting, err = p.readLine()
	if err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (p *Program) readLine() (string, error) {
	answer, err := p.answers.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("%s gave no answer: %w", p.cmd.Args[0], err)
	}
	return strings.TrimSpace(answer), nil
}

// Expect sends a command, and returns an error unless the answer is want.
func (p *Program) Expect(command, want string) error {
	if _, err := fmt.Fprintln(p.commands, command); err != nil {
		return err
	}
	answer, err := p.readLine()
	if err == nil && answer != want {
		return fmt.Errorf("%s answers %q with %q, not %q", p.cmd.Args[0], command, answer, want)
	}
	return err
}

// Stop ends the program's input, and waits for it to exit.
func (p *Program) Stop() {
	p.commands.Close()
	_, _ = io.Copy(os.Stderr, p.answers) // show any other output, such as the rest of a crash report
	_ = p.cmd.Wait()                     // a failure has been reported already, as a command without an answer
}

package cli_test

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A print that goes round the checked writer could be lost with exit 0.
func TestCommandsPrintOnlyToTheCheckedWriter(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || name == "stdout.go" {
			continue
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok {
				return true
			}
			switch used := types.ExprString(selector); used {
			case "os.Stdout.Fd": // asks whether it is a terminal
				return false
			case "fmt.Print", "fmt.Printf", "fmt.Println", "os.Stdout":
				t.Errorf("%s: %s is not checked; print to stdout, as in fmt.Fprint(stdout, ...)", positions.Position(node.Pos()), used)
			}
			return true
		})
	}
}

// runInto runs busyhour in a folder, with its standard output on a file.
func runInto(t *testing.T, out *os.File, dir, line string) (status int, stderr string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var text strings.Builder
	cmd := exec.CommandContext(ctx, "busyhour", strings.Fields(line)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, out, &text
	err := cmd.Run()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), text.String()
}

func TestLostOutputIsExit1(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	dir := t.TempDir()
	suite := "repeat: 1\nbenchmarks: [{name: b, commands: {c: busyhour version}}]\n"
	if err := os.WriteFile(filepath.Join(dir, "suite.yaml"), []byte(suite), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"--help", "--version", "version", "http", "help run", "completion bash",
		"run --print-suite", "run --dry-run", "run suite.yaml --out r", "run suite.yaml --json",
		"report r", "compare r r", "export r", "export r --format bench", "merge r --sum --out sum",
		"micro spawn --procs 10", "micro spawn --procs 10 --json", "megaco bench --encoding ber --duration 1ms",
		"http load --print-scenario", "http load -c 1 -r 1", "http serve", "tcp serve", "rrc enb",
	} {
		status, stderr := runInto(t, full, dir, line)
		if status != 1 || strings.Count(stderr, "cannot write to standard output: no space left") != 1 {
			t.Errorf("%s: exit %d, and %q", line, status, stderr)
		}
	}
}

func TestAClosedPipeLosesNoResult(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	dir := t.TempDir()
	if status, stderr := runInto(t, writer, dir, "micro spawn --procs 10 --out ."); status != 1 {
		t.Errorf("exit %d, and %q", status, stderr)
	}
	for _, name := range []string{measure.ResultsFile, measure.ReportFile} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty: %v", name, err)
		}
	}
}

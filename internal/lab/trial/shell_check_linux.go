package trial

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file tells whether a command that is forked from a shell runs as it would without one.

var (
	// shellVariable matches a valid name. A shell drops any other from the environment.
	shellVariable = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// reservedByShell matches the variables that a shell overwrites or obeys.
	reservedByShell = regexp.MustCompile(`^(IFS|LINENO|OPTIND|PPID|SHELLOPTS|BASHOPTS|busyhour_start)=`)
	// touchedByShell matches those that it may change, or whose libraries it loads. Most
	// environments have them, so they count only if the suite sets them.
	touchedByShell = regexp.MustCompile(`^(PWD|OLDPWD|SHLVL|_|PS\d|LD_PRELOAD)=`)
)

// canForkFromShell reports whether forking from a shell makes no difference to cmd. The shell
// must run the same program, with the same arguments and environment. Own is the part of
// cmd.Env that the suite set.
func canForkFromShell(cmd *exec.Cmd, own []string) bool {
	return cmd.Err == nil &&
		!slices.ContainsFunc(cmd.Env, isChangedByShell) &&
		!slices.ContainsFunc(own, touchedByShell.MatchString) &&
		shellFinds(cmd, own) &&
		isProgram(cmd)
}

func isChangedByShell(variable string) bool {
	return !shellVariable.MatchString(variable) || reservedByShell.MatchString(variable)
}

// shellFinds reports whether the command's first word leads a shell to cmd.Path. The
// shell must be given that word and not the path, since the program sees it as its name.
func shellFinds(cmd *exec.Cmd, own []string) bool {
	name := cmd.Args[0]
	if strings.HasPrefix(name, "-") { // bash would take it for an option of exec
		return false
	}
	if name == cmd.Path {
		return true
	}
	if slices.ContainsFunc(own, func(variable string) bool { return strings.HasPrefix(variable, "PATH=") }) {
		return false
	}

	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// The shell is in another folder than we are, and dash gives % a meaning.
		if !filepath.IsAbs(dir) || strings.Contains(dir, "%") {
			return false
		}
		if filepath.Join(dir, name) == cmd.Path {
			return true
		}
	}
	return false
}

// isProgram reports whether the kernel can run the file. A shell would run any other file as a
// script, where exec reports an error.
func isProgram(cmd *exec.Cmd) bool {
	path := cmd.Path
	if !filepath.IsAbs(path) && cmd.Dir != "" {
		path = cmd.Dir + "/" + path
	}
	if _, err := exec.LookPath(path); err != nil {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4))
	return string(start) == "\x7fELF" || strings.HasPrefix(string(start), "#!")
}

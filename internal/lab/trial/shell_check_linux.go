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
	// A shell drops from the environment what is not the name of a variable to it.
	shellVariable = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// It overwrites these, or obeys them.
	shellsOwn = regexp.MustCompile(`^(IFS|LINENO|OPTIND|PPID|SHELLOPTS|BASHOPTS|busyhour_start)=`)
	// It may touch these too, or load what they name. They are in most people's
	// environment, so they count only if the suite sets them.
	shellsConcern = regexp.MustCompile(`^(PWD|OLDPWD|SHLVL|_|PS\d|LD_PRELOAD)=`)
)

// suitsShell reports whether a shell would run the same program, with the same words and
// variables, or fail as clearly as exec does. Own is the part of cmd.Env that the suite set.
func suitsShell(cmd *exec.Cmd, own []string) bool {
	return cmd.Err == nil &&
		!slices.ContainsFunc(cmd.Env, isChangedByShell) &&
		!slices.ContainsFunc(own, shellsConcern.MatchString) &&
		shellFinds(cmd, own) &&
		isProgram(cmd)
}

func isChangedByShell(variable string) bool {
	return !shellVariable.MatchString(variable) || shellsOwn.MatchString(variable)
}

// shellFinds reports whether the command's first word leads a shell to cmd.Path. The
// shell must be given that word and not the path, since the program sees it as its name.
func shellFinds(cmd *exec.Cmd, own []string) bool {
	name := cmd.Args[0]
	if strings.HasPrefix(name, "-") { // an option of exec, to bash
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

// isProgram reports whether the kernel can run the file. A shell would take any other for a script of its own.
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

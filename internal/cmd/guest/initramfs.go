package main

import (
	"context"
	"debug/elf"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed init.sh
var initScript []byte

// writeInitramfs writes the guest's file system to the file initramfs in scratch.
func (j job) writeInitramfs(ctx context.Context, sys system, scratch string) error {
	program, err := exec.LookPath(j.command[0])
	if err != nil {
		return err
	}
	modules, err := sys.appendModules(nil, append([]string{"sctp"}, j.modules...))
	if err != nil {
		return err
	}
	files := slices.Concat([]string{program}, j.files, modules)
	if _, err := os.Stat("testdata"); err == nil {
		files = append(files, "testdata")
	}
	root := filepath.Join(scratch, "root")
	for _, file := range files {
		if err := install(ctx, root, file); err != nil {
			return err
		}
	}

	script, err := j.script(program, modules)
	if err != nil {
		return err
	}
	if err := copyTree(sys.busybox, filepath.Join(root, "bin", "busybox")); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(root, "init"), initScript, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(root, "job"), []byte(script), 0o644); err != nil {
		return err
	}
	_, err = output(ctx, root, "sh", "-c", `find . | "$0" cpio -o -H newc >../initramfs`, sys.busybox)
	return err
}

// script returns the shell functions that init.sh calls.
func (j job) script(program string, modules []string) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	prepare := []string{quote("mkdir", "-p", dir), quote("cd", dir)}
	for _, module := range modules {
		prepare = append(prepare, quote("insmod", module))
	}
	save := "true"
	if j.out != "" {
		prepare = append(prepare, quote("mkdir", "-p", j.out))
		save = quote("cp", "-R", j.out+"/.", "/results/out")
	}

	run := []string{"exec", "env"}
	for _, variable := range j.env {
		if strings.Contains(variable, "=") {
			run = append(run, variable)
		} else if value, ok := os.LookupEnv(variable); ok {
			run = append(run, variable+"="+value)
		}
	}
	run = slices.Concat(run, []string{program}, j.command[1:])

	const functions = "prepare() { %s; }\nrun() { %s; }\nsave() { %s; }\n"
	return fmt.Sprintf(functions, strings.Join(prepare, "; "), quote(run...), save), nil
}

// quote returns a shell command whose words are taken literally.
func quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// install copies a file or folder to its own path under root. For a program, it also
// copies the shared libraries.
func install(ctx context.Context, root, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	files := []string{path}
	if isDynamic(path) {
		libraries, err := output(ctx, ".", "ldd", path)
		if err != nil {
			return err
		}
		files = append(files, regexp.MustCompile(`/\S+`).FindAllString(libraries, -1)...)
	}
	for _, file := range files {
		if err := copyTree(file, filepath.Join(root, file)); err != nil {
			return err
		}
	}
	return nil
}

// isDynamic reports whether a file is a program that needs a dynamic linker.
func isDynamic(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}

// copyTree copies a file or a folder. Unlike [os.CopyFS], it follows links and overwrites files.
func copyTree(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return copyFile(from, to, info.Mode())
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := copyTree(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string, mode fs.FileMode) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, data, mode.Perm()|0o200)
}

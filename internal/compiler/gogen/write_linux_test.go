package gogen

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func folderContents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	contents := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		contents[entry.Name()] = string(text)
	}
	return contents
}

// A limit on the size of files fails a write part of the way through, as a full disk does.
func TestFailedWriteChangesNothing(t *testing.T) {
	const limit = 1 << 20
	dir := t.TempDir()
	file := func(name, text string) File {
		return File{Name: name + fileSuffix, Text: []byte(generatedHeader + text)}
	}
	if err := Write(dir, []File{file("types", "old"), file("uper", "old"), file("ber", "old")}); err != nil {
		t.Fatal(err)
	}
	before := folderContents(t, dir)

	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	failure := Write(dir, []File{file("types", "new"), file("uper", strings.Repeat("x", limit))})
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}

	if !errors.Is(failure, syscall.EFBIG) || !strings.Contains(failure.Error(), "/uper"+fileSuffix+": ") {
		t.Errorf("got the error %v", failure)
	}
	if diff := cmp.Diff(before, folderContents(t, dir)); diff != "" {
		t.Errorf("-before +after:\n%.500s", diff)
	}
}

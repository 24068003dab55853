package kube

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/charset"
)

// The most that Kubernetes lets a ConfigMap hold.
const maxFileBytes = 1 << 20

// Files are what travels to the workers. They lie in a worker's folder as they
// lie here, so that one which names another by a relative path still finds it.
type Files struct {
	All  []File
	root string // the nearest folder that holds them all
}

// A File is one entry of the ConfigMap.
type File struct {
	Key, Path string // in the ConfigMap, and from a worker's folder
	Data      []byte
	Program   bool
}

var (
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY`)
	notInKey   = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

var secretName = regexp.MustCompile(`(?i)(authorization|cookie|passw(or)?d|secret|token|(api|access|secret|private)[-_]?key|busyhour_(key|opc?))$`)

// IsSecretName reports whether a variable or a header is one whose value is not
// for a manifest. It can only go by the usual names.
func IsSecretName(name string) bool { return secretName.MatchString(name) }

// ReadFiles reads the files at some paths.
func ReadFiles(paths []string) (Files, error) {
	var files Files
	var wanted []string
	for _, path := range paths {
		abs, err := filepath.Abs(path)
		if err != nil {
			return Files{}, err
		}
		if files.root == "" {
			files.root = filepath.Dir(abs)
		}
		for !within(files.root, abs) {
			if filepath.Dir(files.root) == files.root {
				return Files{}, fmt.Errorf("%s and %s are on different drives; put the files that workers need on one", paths[0], path)
			}
			files.root = filepath.Dir(files.root)
		}
		wanted = append(wanted, abs)
	}

	room := maxFileBytes
	for i, path := range paths {
		if slices.Index(wanted, wanted[i]) < i {
			continue
		}
		file, err := readFile(path, room)
		if err != nil {
			return Files{}, err
		}
		room -= len(file.Data)
		files.Add(files.PathOf(path), file.Data, file.Program)
	}
	return files, nil
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func readFile(path string, room int) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return File{}, err
	} else if info.IsDir() {
		return File{}, fmt.Errorf("%s is a folder; name each file that the workers need", path)
	}
	data, err := io.ReadAll(io.LimitReader(f, int64(room)+1))
	if err != nil {
		return File{}, err
	} else if len(data) > room {
		return File{}, fmt.Errorf("%s does not fit: the files travel in a ConfigMap, which holds %d MiB in all; "+
			"put it in the image, and name it by its absolute path there", path, maxFileBytes>>20)
	}
	if text, _ := io.ReadAll(charset.NewReader(bytes.NewReader(data))); privateKey.Match(text) {
		return File{}, fmt.Errorf("%s holds a private key, which is not for a ConfigMap; "+
			"put it in a Secret, give --secret NAME, and name the file as /secrets/NAME/KEY", path)
	}
	return File{Data: data, Program: info.Mode()&0o111 != 0 || bytes.HasPrefix(data, []byte("#!"))}, nil
}

// Add adds a file that need not exist here.
func (f *Files) Add(path string, data []byte, program bool) {
	key := fmt.Sprintf("file%d-%.100s", len(f.All)+1, notInKey.ReplaceAllString(filepath.Base(path), "-"))
	f.All = append(f.All, File{key, path, data, program})
}

// PathOf returns what a worker should call a file that was read.
func (f Files) PathOf(path string) string {
	abs, _ := filepath.Abs(path) // these worked when it was read
	rel, _ := filepath.Rel(f.root, abs)
	return filepath.ToSlash(rel)
}

func (f Files) empty() bool { return len(f.All) == 0 }

// Texts returns the files that a manifest can show as they are.
func (f Files) Texts() []File { return slices.DeleteFunc(slices.Clone(f.All), File.binary) }

// Binaries returns the others.
func (f Files) Binaries() []File {
	return slices.DeleteFunc(slices.Clone(f.All), func(file File) bool { return !file.binary() })
}

func (f File) binary() bool { return !utf8.Valid(f.Data) || bytes.IndexByte(f.Data, 0) >= 0 }

// FilesNamedIn returns the files that a command line names from dir, as its program
// or as WORD, @WORD or NAME=WORD. An absolute path is taken to be the image's.
func FilesNamedIn(dir string, words []string) []string {
	var paths []string
	for i, word := range words {
		if i == 0 && !strings.ContainsRune(word, '/') {
			continue // it is looked for on the PATH
		}
		_, value, _ := strings.Cut(word, "=")
		for _, name := range []string{word, value} {
			name = strings.TrimPrefix(name, "@")
			if name == "" || filepath.IsAbs(name) || name[0] == '/' {
				continue
			}
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

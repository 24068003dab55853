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

// maxFileBytes is the most that Kubernetes lets a ConfigMap hold.
const maxFileBytes = 1 << 20

// Files are the input files that are sent to the workers in a ConfigMap. A worker gets them
// in the same layout as here, so a file that names another by a relative path still finds it.
type Files struct {
	All  []File
	root string // the deepest local folder that holds them all; it becomes the worker's folder
}

// A File is one entry of the ConfigMap.
type File struct {
	Key     string // its key in the ConfigMap
	Path    string // relative to a worker's folder
	Data    []byte
	Program bool // it must be executable
}

var (
	privateKey      = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY`)
	invalidKeyChars = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

var secretName = regexp.MustCompile(
	`(?i)(authorization|cookie|passw(or)?d|secret|token|(api|access|secret|private)[-_]?key|busyhour_(key|opc?))$`)

// IsSecretName reports whether the name of a variable or a header suggests a secret value,
// which must not be put in a manifest. It knows only the usual names.
func IsSecretName(name string) bool { return secretName.MatchString(name) }

// ReadFiles reads the files at the given paths. A file that is named twice is read once.
func ReadFiles(paths []string) (Files, error) {
	var files Files
	absolute := make([]string, len(paths))
	for i, path := range paths {
		abs, err := filepath.Abs(path)
		if err != nil {
			return Files{}, err
		}
		root, ok := commonFolder(files.root, abs)
		if !ok {
			return Files{}, fmt.Errorf("%s and %s are on different drives; put the files that workers need on one", paths[0], path)
		}
		files.root = root
		absolute[i] = abs
	}

	spaceLeft := maxFileBytes
	for i, path := range paths {
		if slices.Contains(absolute[:i], absolute[i]) {
			continue
		}
		file, err := readFile(path, spaceLeft)
		if err != nil {
			return Files{}, err
		}
		spaceLeft -= len(file.Data)
		files.Add(files.PathOf(path), file.Data, file.Program)
	}
	return files, nil
}

// commonFolder returns the deepest folder that holds both dir and a file, or false if there
// is none. Both paths are absolute. If dir is "", the result is the file's own folder.
func commonFolder(dir, file string) (string, bool) {
	if dir == "" {
		dir = filepath.Dir(file)
	}
	for !isWithin(dir, file) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

func isWithin(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// readFile reads a file of at most spaceLeft bytes. It refuses one that holds a private key.
func readFile(path string, spaceLeft int) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer f.Close()

	info, err := f.Stat()
	if err != nil {
		return File{}, err
	}
	if info.IsDir() {
		return File{}, fmt.Errorf("%s is a folder; name each file that the workers need", path)
	}

	data, err := io.ReadAll(io.LimitReader(f, int64(spaceLeft)+1))
	if err != nil {
		return File{}, err
	}
	if len(data) > spaceLeft {
		return File{}, fmt.Errorf("%s does not fit: the files travel in a ConfigMap, which holds %d MiB in all; "+
			"put it in the image, and name it by its absolute path there", path, maxFileBytes>>20)
	}
	if text, _ := io.ReadAll(charset.NewReader(bytes.NewReader(data))); privateKey.Match(text) {
		return File{}, fmt.Errorf("%s holds a private key, which is not for a ConfigMap; "+
			"put it in a Secret, give --secret NAME, and name the file as /secrets/NAME/KEY", path)
	}

	// Windows has no executable bits, so a script is recognised by its first line too.
	const executableBits = 0o111
	isProgram := info.Mode()&executableBits != 0 || bytes.HasPrefix(data, []byte("#!"))
	return File{Data: data, Program: isProgram}, nil
}

// Add adds a file with the given contents. Its path is relative to a worker's folder, and
// need not exist on this machine.
func (f *Files) Add(path string, data []byte, program bool) {
	key := fmt.Sprintf("file%d-%.100s", len(f.All)+1, invalidKeyChars.ReplaceAllString(filepath.Base(path), "-"))
	f.All = append(f.All, File{Key: key, Path: path, Data: data, Program: program})
}

// PathOf returns the path at which a worker finds a file that [ReadFiles] has read.
func (f Files) PathOf(path string) string {
	abs, _ := filepath.Abs(path) // both calls succeeded in ReadFiles
	rel, _ := filepath.Rel(f.root, abs)
	return filepath.ToSlash(rel)
}

func (f Files) empty() bool { return len(f.All) == 0 }

// Texts returns the files that a manifest can hold as text. The template calls it.
func (f Files) Texts() []File { return slices.DeleteFunc(slices.Clone(f.All), File.binary) }

// Binaries returns the files that a manifest must hold in base64. The template calls it.
func (f Files) Binaries() []File {
	return slices.DeleteFunc(slices.Clone(f.All), func(file File) bool { return !file.binary() })
}

func (f File) binary() bool { return !utf8.Valid(f.Data) || bytes.IndexByte(f.Data, 0) >= 0 }

// FilesNamedIn returns the existing files that a command names by a path relative to dir.
// A word may be FILE, @FILE, NAME=FILE or NAME=@FILE. An absolute path is left out, because
// it is taken to be in the image.
func FilesNamedIn(dir string, words []string) []string {
	var paths []string
	for i, word := range words {
		if i == 0 && !strings.ContainsRune(word, '/') {
			continue // a program with a bare name is found on the PATH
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

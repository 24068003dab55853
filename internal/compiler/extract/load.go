package extract

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Source is the ASN.1 of one document.
type Source struct {
	// Name is the document's path. For a member of an archive it continues the
	// archive's path, as in 38331.zip/38331.docx.
	Name string
	// Text is UTF-8 with "\n" line ends. In a Word document a paragraph is a line.
	Text string

	// IsDocument says that the ASN.1 stood among prose, and not in a source file.
	IsDocument bool
	// Folder is the folder that the user named. If the user named a file, it is that file's folder.
	Folder string
}

// Load reads each path, a file or a folder. A folder is read recursively in
// order of name, and a file that is reached twice is read once.
func Load(paths ...string) ([]Source, error) {
	return load(hostFiles, paths)
}

// LoadFS is [Load] for paths in fsys.
func LoadFS(fsys fs.FS, paths ...string) ([]Source, error) {
	cleaned := make([]string, len(paths))
	for i, p := range paths {
		cleaned[i] = path.Clean(p)
	}
	return load(pathFS{FS: fsys, join: path.Join, identity: path.Clean}, cleaned)
}

// A pathFS is an [fs.FS] with its own rules for paths.
type pathFS struct {
	fs.FS
	join     func(elem ...string) string
	identity func(name string) string // equal for two names of one file
}

var hostFiles = pathFS{FS: hostFS{}, join: filepath.Join, identity: realPath}

// hostFS opens any path of the operating system, which os.DirFS does not.
type hostFS struct{}

func (hostFS) Open(name string) (fs.File, error)     { return os.Open(name) }
func (hostFS) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// realPath returns the absolute path of a file without symbolic links, as far as it can be found.
func realPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	return name
}

// A loader holds the state of one call of [Load].
type loader struct {
	files   pathFS
	budget  *budget
	visited map[string]bool // by identity; the value says whether the file or folder held ASN.1
	sources []Source

	// These are about the current path that the user named.
	namedFolder string // for [Source.Folder]
	unreadable  error  // why the last document that was skipped could not be read
}

func load(files pathFS, paths []string) ([]Source, error) {
	if len(paths) == 0 {
		return nil, errors.New("no specification given: name a file or a folder")
	}
	budget, err := newBudget()
	if err != nil {
		return nil, err
	}
	l := loader{files: files, budget: budget, visited: map[string]bool{}}
	for _, name := range paths {
		l.unreadable = nil
		l.namedFolder = files.identity(name)
		found, err := l.visit(name, named)
		switch {
		case err != nil:
			return nil, err
		case !found && l.unreadable != nil:
			return nil, l.unreadable
		case !found:
			return nil, fmt.Errorf("%s: no ASN.1 module found; expected a text file, .docx or .zip "+
				"that holds \"Name DEFINITIONS ::= BEGIN\"", name)
		}
	}
	return l.sources, nil
}

// An origin says how a file was reached, and so whether it is an error if it has no ASN.1.
type origin int

const (
	named      origin = iota // by the user: it must be a specification
	discovered               // in a folder or an archive: it may be anything
)

// visit loads a file or a folder, and reports whether it holds any ASN.1.
func (l *loader) visit(name string, from origin) (found bool, err error) {
	info, err := fs.Stat(l.files.FS, name)
	if err != nil {
		if from == discovered && !hasASN1Extension(name) {
			return false, nil // a dangling link
		}
		return false, fileError(name, err)
	}

	id := l.files.identity(name)
	if found, seen := l.visited[id]; seen {
		return found, nil
	}
	if from == named && !info.IsDir() {
		l.namedFolder = l.files.identity(l.files.join(name, ".."))
	}

	l.visited[id] = false // so that a cycle of links ends here
	switch {
	case info.IsDir():
		found, err = l.folder(name)
	case from == named || info.Mode().IsRegular():
		found, err = l.file(name, info.Size(), from)
	}
	l.visited[id] = found
	return found, err
}

// folder loads all that is in a folder, and reports whether any of it is ASN.1.
func (l *loader) folder(name string) (found bool, err error) {
	entries, err := fs.ReadDir(l.files.FS, name)
	if err != nil {
		return false, fileError(name, err)
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	for _, base := range candidates(names) {
		ok, err := l.visit(l.files.join(name, base), discovered)
		if err != nil {
			return false, err
		}
		found = found || ok
	}
	return found, nil
}

// file loads a file, and reports whether it holds any ASN.1.
func (l *loader) file(name string, size int64, from origin) (found bool, err error) {
	f, err := l.files.Open(name)
	if err != nil {
		return false, fileError(name, err)
	}
	defer f.Close()
	before := len(l.sources)
	err = l.document(name, f, size, from, 0)
	return len(l.sources) > before, err
}

// fileError puts the name first, as every error about a file does.
func fileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func hasASN1Extension(name string) bool {
	ext := extension(name)
	return ext == ".asn" || ext == ".asn1"
}

// candidates returns those of the slash-separated names that may be specifications.
// It drops a .doc or .rtf, which we cannot read, if a converted copy lies beside it.
func candidates(names []string) []string {
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	converted := map[string]bool{}
	for _, name := range names {
		if ext := extension(name); ext == ".docx" || ext == ".txt" || hasASN1Extension(name) {
			converted[stem(name)] = true
		}
	}
	var kept []string
	for _, name := range names {
		ext := extension(name)
		superseded := (ext == ".doc" || ext == ".rtf") && converted[stem(name)]
		if !superseded && !isIgnored(name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// Files with these names are not specifications, even if they quote a module.
var (
	ignoredPrefixes   = []string{".", "~$", "#", "__macosx"} // hidden files, and editors' locks
	ignoredExtensions = []string{
		".bak", ".orig", ".rej", ".swp", ".diff", ".patch", ".json", ".jsonl",
		".go", ".c", ".h", ".cc", ".cpp", ".py", ".rs", ".java", ".erl", ".hrl", ".sh",
	}
)

// isIgnored reports whether a file in a folder or an archive is skipped for its name.
func isIgnored(name string) bool {
	base := strings.ToLower(path.Base(name))
	for _, prefix := range ignoredPrefixes {
		if strings.HasPrefix(base, prefix) {
			return true
		}
	}
	ext := path.Ext(base)
	isBackup := strings.HasSuffix(base, "~")
	isReadme := strings.TrimSuffix(base, ext) == "readme" && !hasASN1Extension(base)
	return isBackup || isReadme || slices.Contains(ignoredExtensions, ext)
}

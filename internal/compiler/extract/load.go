// Package extract takes ASN.1 modules out of specifications as they are published.
package extract

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Source is the ASN.1 of one document.
type Source struct{ Name, Text string }

// Load reads each path, a file or a folder.
func Load(paths ...string) ([]Source, error) { return load(filepath.WalkDir, os.ReadFile, paths) }

// LoadFS is Load for a file system.
func LoadFS(fsys fs.FS, paths ...string) ([]Source, error) {
	return load(func(p string, f fs.WalkDirFunc) error { return fs.WalkDir(fsys, p, f) },
		func(p string) ([]byte, error) { return fs.ReadFile(fsys, p) }, paths)
}

func load(walk func(string, fs.WalkDirFunc) error, read func(string) ([]byte, error), paths []string) (out []Source, err error) {
	for _, root := range paths {
		err := walk(root, func(p string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			b, err := read(p)
			out = append(out, Source{p, strings.ReplaceAll(strings.TrimPrefix(string(b), "\uFEFF"), "\r\n", "\n")})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

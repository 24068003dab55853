package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/charset"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/internal/yamltree"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

func megacoCommand() *cobra.Command {
	return group("megaco", "Convert H.248 messages between encodings, and measure those",
		"  busyhour megaco convert --to pretty trace.pcap\n  busyhour megaco bench",
		megacoConvertCommand(), megacoBenchCommand(), megacoMstoneCommand())
}

// megacoFlags say how to read H.248 messages.
type megacoFlags struct {
	from, dialect, dictionary string
	ports                     []uint
	limits                    megaco.Limits
}

func (f *megacoFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.from, "from", "", "the input's `ENCODING`, or else hex, base64, raw or pcap, where its content misleads")
	flags.StringVar(&f.dialect, "dialect", "", "`DIALECT`: standard (the default), or otp for the bytes of Erlang/OTP")
	flags.StringVar(&f.dictionary, "dictionary", "", "a `FILE` in YAML or JSON with the binary forms of more packages, terminations and digit maps")
	flags.UintSliceVar(&f.ports, "port", nil, "in a capture, a `PORT` that carries H.248 beside 2944 and 2945")
	f.limits.MaxSize = megaco.DefaultMaxSize
	flags.Var((*sizeFlag)(&f.limits.MaxSize), "max-size", "the largest message after inflating, as a `SIZE` such as 4MiB")
	flags.Var((*sizeFlag)(&f.limits.MaxMemory), "max-memory", maxMemoryUsage)
	flags.IntVar(&f.limits.MaxDepth, "max-depth", megaco.DefaultMaxDepth, "the deepest nesting, in `N` levels")
}

func findEncoding(flag, name string) (*codec.Encoding, error) {
	e := codec.Find(name)
	if e == nil {
		return nil, usagef("%s %q is no encoding; choose from %s, json", flag, name, codec.Names())
	}
	return e, nil
}

// source returns a reader of messages, which reports its faults to out.
func (f *megacoFlags) source(out *messageOutput) (s *codec.Source, err error) {
	s = &codec.Source{Ports: f.ports, EitherDialect: f.dialect == "", Fault: out.report, Warn: out.warn}
	s.Option.Limits = f.limits
	if f.limits.MaxDepth < 1 {
		return nil, usagef("--max-depth must be 1 or more")
	}
	switch strings.ToLower(f.dialect) {
	case "", "standard":
	case "otp":
		s.Option.Dialect = binary.OTP
	default:
		return nil, usagef("--dialect %q is neither standard nor otp", f.dialect)
	}
	if f.from != "" && s.Format.Set(f.from) != nil {
		s.From, err = findEncoding("--from", f.from)
		if err != nil {
			return nil, err
		}
	}
	if f.dictionary != "" {
		s.Option.Dictionary, err = loadDictionary(f.dictionary)
	}
	return s, err
}

func loadDictionary(path string) (*binary.Dictionary, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(charset.NewReader(file))
	if err != nil {
		return nil, err
	}
	var definitions binary.Definitions
	// An ID such as 0x00000001 is octets, and must not be read as the number 1.
	asWritten := yaml.CustomUnmarshaler(func(s *string, b []byte) error {
		*s, _, _ = strings.Cut(strings.TrimSpace(string(b)), " #")
		*s = strings.Trim(strings.TrimSpace(*s), `"'`)
		return nil
	})
	if err := yaml.UnmarshalWithOptions([]byte(yamltree.Tidy(string(data))), &definitions, yaml.DisallowUnknownField(), asWritten); err != nil {
		var placed yaml.Error
		if errors.As(err, &placed) && placed.GetToken() != nil {
			at := placed.GetToken().Position
			return nil, fmt.Errorf("%s:%d:%d: %s", path, at.Line, at.Column, placed.GetMessage())
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	dictionary, err := binary.NewDictionary(definitions)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return dictionary, nil
}

// readMegaco reads files, and the files in folders, hidden ones aside. "-" is standard input.
func readMegaco(s *codec.Source, paths []string, out *messageOutput) {
	for _, root := range paths {
		if root == "-" {
			s.Read(out.live(os.Stdin), "stdin")
			continue
		}
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			root += string(filepath.Separator) // which follows a link to a folder
		}
		files := 0
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			hidden := err == nil && path != root && strings.HasPrefix(entry.Name(), ".")
			switch {
			case err != nil:
				return err
			case hidden && entry.IsDir():
				return fs.SkipDir
			case hidden, entry.IsDir():
				return nil
			}
			files++
			if file, err := os.Open(path); err != nil {
				out.report(err)
			} else {
				s.Read(file, path)
				file.Close()
			}
			return nil
		})
		if failed := new(fs.PathError); errors.As(err, &failed) {
			out.report(fmt.Errorf("%s: %w", failed.Path, failed.Err))
		} else if files == 0 {
			out.report(fmt.Errorf("%s: the folder has no files", root))
		}
	}
}

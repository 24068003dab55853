package csvtable

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const plain = "id,First Name,note\n007,Åsa,a\n8,\"Bo, \"\"B\"\" \",b\n"

func TestAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	const quoted = "\"Bo, \"\"B\"\" \""
	for name, text := range map[string]string{
		"plain":         plain,
		"mark":          "\ufeff" + plain,
		"UTF-16":        utf16,
		"Windows":       strings.ReplaceAll(plain, "\n", "\r\n") + "\x1a",
		"Markdown":      "```csv\n" + plain + "```\n",
		"old Mac":       strings.ReplaceAll(plain, "\n", "\r"),
		"title":         "Users of \"the shop\",,\n# exported today\n\n" + plain,
		"empty rows":    strings.ReplaceAll(plain, "\n", "\n,,\n \n"),
		"empty columns": strings.ReplaceAll(plain, "\n", ",,\n"),
		"semicolons":    "ID;first-name;note\n007;Åsa;1,5\n8;" + quoted + ";\n",
		"Excel's hint":  "sep=:\nid:first name\n007:Åsa\n8:" + quoted,
		"tabs":          "note\tid\tfirst_name\n\t007\tÅsa\n\t8\t" + quoted + "\n",
		"spaces":        "id , First Name\n 007 , Åsa\u00a0\n8, " + quoted + "\n",
		"joined":        "id,First Name\n007,Åsa\n\ufeffid,First Name\n8," + quoted + "\n",
	} {
		path := filepath.Join(t.TempDir(), "a.csv")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Format{}.ReadFile(path, []string{"first_name", "id"})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff([][]string{{"Åsa", "007"}, {`Bo, "B" `, "8"}}, got.Rows); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFormats(t *testing.T) {
	for text, c := range map[string]struct {
		format Format
		want   [][]string
	}{
		"1;x,y\n2;z\n":      {Format{Columns: []string{"a", "b"}, Separator: ';'}, [][]string{{"x,y"}, {"z"}}},
		"1\tx\n2\tz\n":      {Format{Columns: []string{"a", "b"}}, [][]string{{"x"}, {"z"}}},
		"a,b\n1,\n2\n3,z\n": {Format{AllowEmpty: true}, [][]string{{""}, {""}, {"z"}}},
		"b\nx;y\nb\n":       {Format{}, [][]string{{"x;y"}, {"b"}}},
	} {
		got, err := c.format.parse(text, []string{"b"})
		if err != nil || !cmp.Equal(got.Rows, c.want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestFaultsNameThePlaceAndNoCell(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "1:1: there is no column name",
		"1,hunter2\n":               "1:1: there is no column name; if the file has no header",
		"id,nam\n1,hunter2\n":       "nam?",
		"id,name\n":                 "1:1: there are no rows",
		"name,Name\n1,2\n":          "1:1: two columns are named name",
		"id,name\n1,hunter2,x\n":    "2:1: this row has 3 cells",
		"name,id\nhunter2,1\nEnd\n": "3:1: this row has 1 cells",
		"id,name\n1,a\nTotal,\n":    "3:7: name is empty",
		"id,name\n1,\"hunter2\n2,b": "2:",
		"id,name\n1,hunter2\xe9\n":  "2:3: name is not in UTF-8",
		"PK\x03\x04\x00":            "save the sheet as CSV",
	} {
		_, err := Format{}.parse(text, []string{"name"})
		if err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), `"`, ""), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(plain, false)
	f.Add("sep=;\nid;x\n \"1\n\";\n", true)
	f.Fuzz(func(t *testing.T, text string, allowEmpty bool) {
		table, err := Format{AllowEmpty: allowEmpty}.parse(text, []string{"id"})
		if err != nil {
			return
		}
		for _, row := range table.Rows {
			if len(row) != 1 || row[0] == "" && !allowEmpty {
				t.Errorf("a row is %q", row)
			}
		}
	})
}

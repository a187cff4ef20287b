package rows_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/encoding/unicode"

	"github.com/pavane-saga/pavane/internal/base/rows"
)

type money struct {
	Amount int64 `json:"amount" cell:"minor"`
}

type deposit struct {
	UserID string `json:"userId"`
	money
	Note string `json:"note,omitempty"`
}

func read[T any](text string) ([]rows.Row[T], error) {
	file, err := rows.Read[T](strings.NewReader(text), rows.Options{})
	return file.Rows, err
}

func wantError(t *testing.T, err error, start string) {
	t.Helper()
	problem, ok := errors.AsType[*rows.Error](err)
	if !ok || !strings.HasPrefix(problem.Error(), start) || problem.Fix == "" {
		t.Errorf("got  %v\nwant %s…", err, start)
	}
}

func TestEveryWayToSaveOneFile(t *testing.T) {
	const plain = "userId,amount,note\nzoë,1250,\"a, \"\"b\"\"\"\n007,-5,\n"
	const first, second = `{"userId":"zoë","amount":1250,"note":"a, \"b\""}`, `{"User ID":"007","amount":"-5","note":null}`
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, c := range map[string]struct {
		text  string
		lines [2]int
	}{
		"plain":            {plain, [2]int{2, 3}},
		"no last newline":  {strings.TrimSpace(plain), [2]int{2, 3}},
		"CSV UTF-8":        {"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), [2]int{2, 3}},
		"Macintosh":        {strings.ReplaceAll(plain, "\n", "\r"), [2]int{2, 3}},
		"Unicode text":     {utf16(unicode.LittleEndian, "userId\tamount\tnote\r\nzoë\t1250\ta, \"b\"\r\n007\t-5\t\r\n"), [2]int{2, 3}},
		"Windows-1252":     {strings.Replace(plain, "ë", "\xeb", 1), [2]int{2, 3}},
		"own columns":      {",userId,amount,note,Remarks\n0,zoë,1250,\"a, \"\"b\"\"\",x\n1,007,-5,,\n", [2]int{2, 3}},
		"totals":           {plain + "Total:,1245,\n", [2]int{2, 3}},
		"totals, id last":  {"amount,note,userId\n1250,\"a, \"\"b\"\"\",zoë\n-5,,007\n1245,,Total\n", [2]int{2, 3}},
		"big-endian":       {utf16(unicode.BigEndian, plain), [2]int{2, 3}},
		"sep line":         {"sep=;\nuserId;amount;note\nzoë;1 250;a, \"b\"\n007;-5;\n", [2]int{3, 4}},
		"pipes":            {"note|amount|userId\na, \"b\"|1250|zoë\n|-5|007\n", [2]int{2, 3}},
		"titles":           {"[Draft] \"Deposits,,\nAmount,in cents,\n,,\n" + plain, [2]int{5, 6}},
		"empty rows":       {"\nuserId,amount,note,,\n,,,,\nzoë,1250,\"a, \"\"b\"\"\",,\n \n007,-5\n,,,,\n", [2]int{4, 6}},
		"wider than names": {"userId,amount,note\nzoë,1250,\"a, \"\"b\"\"\",\n007,-5,,\n", [2]int{2, 3}},
		"padded":           {" USER_ID , \"Amount\n\" , note\n zoë\u00a0, 1250 , \"a, \"\"b\"\"\" \n\u200b007 , −5 , \n", [2]int{3, 4}},
		"text formula":     {strings.Replace(plain, "007", `="007"`, 1), [2]int{2, 3}},
		"two files joined": {strings.Replace(plain, "007", "\ufeffuserId,amount,note\n007", 1), [2]int{2, 4}},
		"JSON Lines":       {"\ufeff" + first + "\r\n\r\n" + second, [2]int{1, 3}},
		"JSON array":       {"[\n  " + strings.ReplaceAll(first, `,"`, ",\n\"") + " ,\n  " + second + "\n]\n", [2]int{2, 5}},
	} {
		got, err := read[deposit](c.text)
		want := []deposit{{UserID: "zoë", money: money{1250}, Note: `a, "b"`}, {UserID: "007", money: money{-5}}}
		if err != nil || len(got) != 2 || got[0].Value != want[0] || got[1].Value != want[1] || [2]int{got[0].Line, got[1].Line} != c.lines {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestTotalsUnderAnOptionalCodeAreLeftOut(t *testing.T) {
	type coupon struct {
		Uses int    `json:"uses"`
		Code string `json:"code,omitzero"`
	}
	if got, err := read[coupon]("uses,code\n20,SPRING\n20,Total\n"); len(got) != 1 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheWordTotalAmongDataIsData(t *testing.T) {
	if got, err := read[deposit]("amount,note,userId\n5,Total,007\n5,fuel,Total\n"); len(got) != 2 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFileWithNoRows(t *testing.T) {
	for _, text := range []string{"userId,amount\n", " [ ]\n"} {
		if got, err := read[deposit](text); len(got) != 0 || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestFaultyFiles(t *testing.T) {
	const header, object = "userId,amount,note\n", `{"userId":"a","amount":1}`
	for text, want := range map[string]string{
		"":                                  `row 1 is missing, as the file is empty`,
		"a,5\n":                             `row 1: "a,5" is not a header; start the file with a row of column names, from userId, amount, note`,
		"PK\x03\x04\x14\x00":                `row 1 is not part of a workbook that can be read`,
		"\xd0\xcf\x11\x00":                  `row 1: "ÐÏ\x11\x00" is not text`,
		"Title\nuserId,amount,notes\n":      `row 2: "notes" is not a known column; rename it to note`,
		"userId,Amount (EUR)\n":             `row 1: "Amount (EUR)" is not a known column`,
		"userId,amount,user_id\n":           `row 1, column userId: "user_id" is given twice`,
		"userId,note\n":                     `row 1, column amount is missing`,
		"a,5,\n" + header + "z,6,\n":        `row 1: "a,5" may be data above the header`,
		header + "a,,x\n":                   `row 2, column amount is empty`,
		header + "a,1,\"x\ny\"\nb\n":        `row 4, column amount is empty`,
		header + "a,1,x,y\n":                `row 2, column 4: "y" is under no column name`,
		header + "a,1,250,\nb,5,\n":         `row 2 has 4 cells, but the header has 3`,
		header + "b,5,\na,1,250,\n":         `row 3 has 4 cells, but the header has 3`,
		header + "a,1,\"x\nb,2,y\n":         `row 2: "a,1,\"x\nb,2,y" has a quote that is not closed`,
		header + "a,1,\"x\nb,2,\"y\"\n":     `row 2: "a,1,\"x\nb,2,\"y\"" has a quote that is not closed`,
		header + "a,1,NULL\n":               `row 2, column note: "NULL" could be a value or stand for none`,
		header + "a\x00,1,\n":               `row 2, column userId: "a\x00" contains a NUL`,
		header + strings.Repeat(",", 20000): `row 2 is past the limit`,
		object + "\n{\"userId\":":           `row 2: "{\"userId\":" is not valid JSON`,
		object + "\n7":                      `row 2: "7" is not a JSON object`,
		object + "\n}":                      `row 2: "}" is not valid JSON`,
		"[\n" + object + ",\n{,\n]":         `row 3: "{," is not valid JSON`,
		`{"userId":"a"}`:                    `row 1, column amount is missing`,
		`{"amount":1,"amount":2}`:           `row 1, column amount: "amount" is given twice`,
		`{"userId":"a","amont":1}`:          `row 1: "amont" is not a known column`,
		`{"userId":["a"],"amount":1}`:       `row 1, column userId: "[\"a\"]" is not text`,
		`{"userId":"a\u0000","amount":1}`:   `row 1, column userId: "a\x00" contains a NUL`,
		`{"userId":"\ud800","amount":1}`:    "row 1, column userId: \"\ufffd\" has a character that was lost",
		`{"userId":"a","amount":12.50}`:     `row 1, column amount: "12.50" is not a whole number`,
	} {
		_, err := read[deposit](text)
		wantError(t, err, want)
	}
}

func TestTenFaultsAreReportedBriefly(t *testing.T) {
	got, err := read[deposit]("userId,amount\nok,1\n" + strings.Repeat("a,"+strings.Repeat("é", 5000)+"\n", 50))
	if got != nil || err == nil {
		t.Fatalf("got %v, %v", got, err)
	}
	if lines := strings.Split(err.Error(), "\n"); len(lines) != 10 || !strings.HasPrefix(lines[9], "row 12,") || len(lines[9]) > 300 {
		t.Errorf("got %v", err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestSizeLimit(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "sparse.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(rows.MaxSize + 1); err != nil {
		t.Fatal(err)
	}
	for _, r := range []io.Reader{file, endless{}} {
		if _, err := rows.Read[deposit](r, rows.Options{}); !errors.Is(err, rows.ErrTooLarge) {
			t.Errorf("%T: got %v", r, err)
		}
	}
	if position, _ := file.Seek(0, io.SeekCurrent); position != 0 {
		t.Errorf("read %d bytes of a file whose size was known", position)
	}
}

func BenchmarkRead100000(b *testing.B) {
	id := uuid.NewString()
	for name, format := range map[string]struct{ header, row string }{
		"csv":  {"id,text,count,amount,flag,at,codes\n", id + ",user-%d,2,1250,yes,2027-03-14 19:30,A B\n"},
		"json": {"", `{"id":"` + id + `","text":"user-%d","count":2,"amount":1250,"flag":true,"at":"2027-03-14T19:30:00Z","codes":["A","B"]}` + "\n"},
	} {
		text := []byte(format.header)
		for i := range 100_000 {
			text = fmt.Appendf(text, format.row, i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got, err := rows.Read[kinds](strings.NewReader(string(text)), rows.Options{Zone: time.UTC}); len(got.Rows) != 100_000 {
					b.Fatal(err)
				}
			}
		})
	}
}

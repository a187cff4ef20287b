package rows

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// headerLines is how far down the header is looked for.
const headerLines = 100

var (
	// placeholders are what other programs write for a missing value. Taken as text, one would become a coupon code.
	placeholders = []string{"NULL", "null", "None", "NaN", "nan", "N/A", "n/a", "NA", `\N`, "-"}
	totalLabels  = strings.Fields("total totals grandtotal subtotal sum totalgénéral totaal totale totales summe gesamt gesamtergebnis")
)

// findHeader returns the row that names the most columns, which passes over titles.
func findHeader(top []record, all columns) (at, named int) {
	for i, row := range top[:min(len(top), headerLines)] {
		known := map[*column]bool{nil: true}
		for _, cell := range row.cells {
			known[all.find(cell)] = true
		}
		if len(known)-1 > named {
			at, named = i, len(known)-1
		}
	}
	return at, named
}

// table returns the rows of data among those of a sheet or of CSV. The header is at that index.
func (r *reader) table(rows []record, at int, all columns) (data []record, _ error) {
	for _, row := range rows {
		for i, cell := range row.cells {
			row.cells[i] = unwrapFormula(trim(cell))
		}
	}
	names := rows[at].cells
	h, problem := r.bind(all, names)
	if problem != nil {
		return nil, problem.onLine(rows[at].line)
	}
	named := len(names)
	for names[named-1] == "" {
		named--
	}
	for i, row := range rows {
		row.header = h
		filled := slices.DeleteFunc(slices.Clone(row.cells), func(cell string) bool { return cell == "" })
		switch label := totalsLabel(row, filled); {
		case len(filled) == 0 || slices.Equal(row.cells, names): // joining two files leaves the header in the middle
		case i < at && len(filled) > 1 && len(row.cells) >= named && looksLikeData(filled):
			return nil, refuse(strings.Join(filled, ","), "may be data above the header", "move the header to the top").onLine(row.line)
		case i < at:
		case label != "":
			r.note("Left out row %d, %s, as a row of totals.", row.line, quote(label))
		default:
			if problem := checkCells(row, named); problem != nil {
				return nil, problem.onLine(row.line)
			}
			data = append(data, row)
		}
	}
	return data, nil
}

// totalsLabel returns the word that makes a row one of totals, or "". It is the row's first cell, or stands for its id among mere figures.
func totalsLabel(row record, filled []string) string {
	hasLetter := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }
	for i, cell := range row.cells[:min(len(row.cells), len(row.header))] {
		c := row.header[i]
		isID := c != nil && (c.required || c.name == "id" || c.name == "code")
		if cell == "" || cell != filled[0] && !isID || !slices.Contains(totalLabels, fold(cell)) {
			continue
		}
		if cell == filled[0] || !slices.ContainsFunc(filled, func(other string) bool { return other != cell && hasLetter(other) }) {
			return cell
		}
	}
	return ""
}

// looksLikeData tells a row that sorting has left above the header from a title such as "Exported on, 2027-03-14".
func looksLikeData(filled []string) bool {
	return !strings.HasSuffix(filled[0], ":") && slices.ContainsFunc(filled, func(cell string) bool {
		_, err := strconv.Atoi(strings.TrimSuffix(cell, "%"))
		return err == nil || strings.HasPrefix(cell, "[{")
	})
}

func checkCells(row record, named int) *Error {
	for i, cell := range row.cells {
		if i >= named && cell != "" {
			return refuse(cell, "is under no column name", "name or clear the column, or put quotes around a value that contains the separator").within(fmt.Sprint(i + 1))
		}
		if i < named && row.header[i] != nil && !row.header[i].required && slices.Contains(placeholders, cell) {
			return refuse(cell, "could be a value or stand for none", "leave the cell empty for none").within(row.header[i].name)
		}
	}
	return nil
}

// unwrapFormula reads ="007", which exports write to keep Excel off the zeros.
func unwrapFormula(cell string) string {
	if inside, found := strings.CutPrefix(cell, `="`); found && inside != "" && strings.IndexByte(inside, '"') == len(inside)-1 {
		return trim(inside[:len(inside)-1])
	}
	return cell
}

func noHeader(first string, all columns) error {
	problem := refuse(first, "is not a header", "start the file with a row of column names, from "+all.String())
	if first == "" {
		problem.Problem = "is missing, as the file is empty"
	} else if strings.ContainsRune(first, 0) {
		problem.Problem, problem.Fix = "is not text", "save the file as CSV, or as xlsx with no password"
	}
	return problem.onLine(1)
}

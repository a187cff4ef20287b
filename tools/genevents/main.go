// Genevents writes the Go types of package events from the Avro schemas.
//
//	genevents SCHEMA_DIR OUTPUT_FILE
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/hamba/avro/v2"
	"github.com/hamba/avro/v2/gen"
)

//go:embed types.tmpl
var template string

// layout tells the template how to write one struct.
type layout struct {
	File      string          // empty for a part that events share
	Embeds    []string        // the parts that it is made of
	Inherited map[string]bool // the fields that those parts bring
}

// part is a group of fields that many events carry, so that a rule can pass it on in one assignment.
type part struct {
	name, doc string
	fields    []*avro.Field
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: genevents SCHEMA_DIR OUTPUT_FILE")
	}
	source, err := generate(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[2], source, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(dir string) ([]byte, error) {
	files, err := filepath.Glob(filepath.Join(dir, "*.avsc"))
	if err != nil {
		return nil, err
	}
	records := map[string]*avro.RecordSchema{}
	for _, file := range files {
		schema, err := avro.ParseFiles(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		record, ok := schema.(*avro.RecordSchema)
		if !ok {
			return nil, fmt.Errorf("%s: an event must be a record", file)
		}
		records[filepath.Base(file)] = record
	}

	requested := records["booking-requested.avsc"].Fields()
	committed := records["promo-committed.avsc"].Fields() // the last step before the pivot has seen all the others
	header := []string{"eventId", "occurredAt", "bookingId"}
	request := part{"Request", "Request is what the customer asked for.", without(requested, header)}
	progress := part{"Progress", "Progress is what the steps so far have found. A field is zero until its step has run.", without(committed, names(requested))}
	cause := part{"Cause", "Cause is why a booking is being undone.", without(records["promo-rolled-back.avsc"].Fields(), names(committed))}

	generator := gen.NewGenerator("events", nil, gen.WithTemplate(template),
		gen.WithLogicalType(gen.LogicalType{Name: "uuid", Typ: "uuid.UUID"}))
	for _, p := range []part{request, progress, cause} {
		record, err := avro.NewRecordSchema(p.name, "", p.fields, avro.WithDoc(p.doc))
		if err != nil {
			return nil, err
		}
		generator.ParseWithMetadata(record, layout{})
	}
	for _, file := range files {
		l := layout{File: filepath.Base(file), Inherited: map[string]bool{}}
		own := names(records[l.File].Fields())
		embed := func(name string, fields []string) {
			l.Embeds = append(l.Embeds, name)
			for _, field := range fields {
				l.Inherited[field] = true
			}
		}
		if slices.Contains(own, "userId") {
			embed("Facts", slices.Concat(names(requested), names(committed)))
		} else {
			embed("Header", header)
		}
		if slices.Contains(own, "detail") {
			embed("Cause", names(cause.fields))
		}
		if err := checkInherited(records[l.File], l, slices.Concat(requested, progress.fields, cause.fields)); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		generator.ParseWithMetadata(records[l.File], l)
	}

	var source bytes.Buffer
	if err := generator.Write(&source); err != nil {
		return nil, err
	}
	return format.Source(source.Bytes())
}

// checkInherited refuses a field that would get its Go type from a shared field of another type.
func checkInherited(record *avro.RecordSchema, l layout, shared []*avro.Field) error {
	for _, field := range record.Fields() {
		i := slices.Index(names(shared), field.Name())
		if l.Inherited[field.Name()] && field.Type().String() != shared[i].Type().String() {
			return fmt.Errorf("field %s is %s, but other events share it as %s", field.Name(), field.Type(), shared[i].Type())
		}
	}
	return nil
}

func names(fields []*avro.Field) (all []string) {
	for _, field := range fields {
		all = append(all, field.Name())
	}
	return all
}

func without(fields []*avro.Field, unwanted []string) []*avro.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f *avro.Field) bool { return slices.Contains(unwanted, f.Name()) })
}

package events

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/google/uuid"
	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
)

// ErrUnreadable marks a fault in the record itself. Any other error of Decode is the registry's, and passes.
var ErrUnreadable = errors.New("unreadable record")

// The record headers that Decode reads. None is required.
const (
	HeaderSchemaID    = "__value_schema_id"
	HeaderSource      = "ce_source"
	HeaderCausedBy    = "ce_causationid"
	HeaderTraceparent = "traceparent"
)

// SchemaRef names a writer's schema in the registry, by one of its two fields.
type SchemaRef struct {
	ID   int
	GUID uuid.UUID
}

// Codec reads and writes the Confluent wire format. It is safe for concurrent use.
type Codec struct {
	registry *sr.Client
	prefix   string

	mu       sync.RWMutex
	ids      map[*Type]int
	resolved map[resolution]*avro.Schema
}

type resolution struct {
	writer SchemaRef
	reader *Type
}

// NewCodec returns a codec for the topics that start with prefix.
func NewCodec(registry *sr.Client, prefix string) *Codec {
	return &Codec{registry: registry, prefix: prefix, ids: map[*Type]int{}, resolved: map[resolution]*avro.Schema{}}
}

// Register adds t's schema to its subject, if it is new, so that Encode can write t.
// The subject becomes FULL_TRANSITIVE first.
func (c *Codec) Register(ctx context.Context, t *Type) error {
	if err := c.Lookup(ctx, t); !IsNotRegistered(err) {
		return err
	}
	subject := t.Subject(c.prefix)
	set := c.registry.SetCompatibility(ctx, sr.SetCompatibility{Level: sr.CompatFullTransitive}, subject)[0]
	if set.Err != nil {
		return fmt.Errorf("set the compatibility of %s: %w", subject, set.Err)
	}
	id, err := c.registry.RegisterSchema(ctx, subject, sr.Schema{Schema: t.Schema}, -1, -1)
	if err != nil {
		return fmt.Errorf("register %s: %w", subject, err)
	}
	return c.remember(t, id)
}

// Lookup finds t's schema in its subject, so that Encode can write t.
func (c *Codec) Lookup(ctx context.Context, t *Type) error {
	subject := t.Subject(c.prefix)
	found, err := c.registry.LookupSchema(ctx, subject, sr.Schema{Schema: t.Schema})
	if err != nil {
		return fmt.Errorf("look up %s: %w", subject, err)
	}
	return c.remember(t, found.ID)
}

func (c *Codec) remember(t *Type, id int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ids[t] = id
	_, err := t.parse()
	return err
}

// IsNotRegistered reports whether the registry itself said that it has no such subject or schema.
// A bare 404, such as a proxy's, does not count.
func IsNotRegistered(err error) bool {
	const noSubject, noSchema = 40401, 40403
	answer, ok := errors.AsType[*sr.ResponseError](err)
	return ok && (answer.ErrorCode == noSubject || answer.ErrorCode == noSchema)
}

// Encode returns the record value of e, whose type must have been registered or looked up.
func (c *Codec) Encode(e Event) ([]byte, error) {
	t := e.Type()
	c.mu.RLock()
	id, ok := c.ids[t]
	c.mu.RUnlock()
	if !ok {
		return nil, fmt.Errorf("encode %s: its schema was not registered or looked up", t.Name)
	}
	schema, err := t.parse()
	if err != nil {
		return nil, err
	}
	return schema.AppendEncode(binary.BigEndian.AppendUint32(make([]byte, 1, 320), uint32(id)), e)
}

// Decode reads a record as a t, whichever compatible schema it was written with.
func (c *Codec) Decode(ctx context.Context, t *Type, record *kgo.Record) (Event, error) {
	source, err := unframe(record)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return c.DecodeSource(ctx, t, source)
}

// DecodeSource reads an event again from the Source that Decode gave it.
func (c *Codec) DecodeSource(ctx context.Context, t *Type, source *Source) (Event, error) {
	schema, err := c.resolve(ctx, resolution{source.Schema, t})
	if err != nil {
		return nil, err
	}
	e := t.New()
	rest, err := schema.Decode(source.Avro, e)
	if err == nil && len(rest) > 0 {
		err = errors.New("bytes are left over after the event")
	}
	if carrier, ok := e.(Carrier); ok && err == nil {
		err = carrier.Known().checkText()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	e.Head().Source = source
	return e, nil
}

// unframe takes the schema's name from its header if there is one, and else from the start of the value.
func unframe(record *kgo.Record) (*Source, error) {
	source := &Source{Avro: record.Value}
	var named []byte
	for _, header := range record.Headers {
		switch header.Key {
		case HeaderSchemaID:
			named = header.Value
		case HeaderSource:
			source.Producer = header.Value
		case HeaderCausedBy:
			source.CausedBy, _ = uuid.ParseBytes(header.Value) // only a hint for timelines
		case HeaderTraceparent:
			source.Traceparent = string(header.Value)
		}
	}
	var err error
	if named != nil {
		source.Schema, _, err = cutSchemaRef(named)
	} else {
		source.Schema, source.Avro, err = cutSchemaRef(record.Value)
	}
	return source, err
}

func cutSchemaRef(b []byte) (SchemaRef, []byte, error) {
	switch {
	case len(b) >= 5 && b[0] == 0:
		return SchemaRef{ID: int(int32(binary.BigEndian.Uint32(b[1:])))}, b[5:], nil
	case len(b) >= 17 && b[0] == 1:
		return SchemaRef{GUID: uuid.UUID(b[1:17])}, b[17:], nil
	}
	return SchemaRef{}, nil, errors.New("it is not in the Confluent wire format")
}

// resolve caches only successes, so that a registry's bad moment is not remembered.
func (c *Codec) resolve(ctx context.Context, key resolution) (*avro.Schema, error) {
	c.mu.RLock()
	schema, ok := c.resolved[key]
	c.mu.RUnlock()
	if ok {
		return schema, nil
	}
	reader, err := key.reader.parse()
	if err != nil {
		return nil, err
	}
	writer, err := c.WriterSchema(ctx, key.writer)
	if err != nil {
		return nil, err
	}
	if schema, err = avro.Resolve(writer, reader); err != nil {
		return nil, fmt.Errorf("%w: its schema does not fit %s: %w", ErrUnreadable, key.reader.Name, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resolved[key] = schema
	return schema, nil
}

// WriterSchema asks the registry for the schema that a record names.
func (c *Codec) WriterSchema(ctx context.Context, ref SchemaRef) (*avro.Schema, error) {
	if ref.ID < 0 {
		return nil, fmt.Errorf("%w: its schema id is negative", ErrUnreadable)
	}
	text, err := c.schemaText(ctx, ref)
	unknown := IsNotRegistered(err)
	if isNotFound(err) && !unknown {
		// A bare 404 comes from a proxy in an outage, or from a healthy registry that has no GUIDs.
		if _, probe := c.registry.SupportedTypes(ctx); probe == nil {
			text, err = c.schemaText(ctx, ref)
			unknown = isNotFound(err)
		}
	}
	if unknown {
		return nil, fmt.Errorf("%w: the registry does not know its schema", ErrUnreadable)
	}
	if err != nil {
		return nil, fmt.Errorf("ask the schema registry: %w", err)
	}
	schema, err := avro.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%w: its schema is not self-contained Avro: %w", ErrUnreadable, err)
	}
	return schema, nil
}

func (c *Codec) schemaText(ctx context.Context, ref SchemaRef) (string, error) {
	if ref.GUID != uuid.Nil {
		found, err := c.registry.SchemaByGUID(ctx, ref.GUID.String())
		return found.Schema.Schema, err
	}
	found, err := c.registry.SchemaByID(ctx, ref.ID)
	return found.Schema, err
}

func isNotFound(err error) bool {
	answer, ok := errors.AsType[*sr.ResponseError](err)
	return ok && answer.StatusCode == http.StatusNotFound
}

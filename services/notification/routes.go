package notification

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/text/language"

	"github.com/pavane-saga/pavane/httpapi"
	"github.com/pavane-saga/pavane/saga"
)

const maxWebhooks = 100

type routes struct {
	*saga.Runtime
	settings Settings
}

func (r routes) register() {
	httpapi.Handle(r.API, httpapi.Customer, "PUT /contacts/{userId}", "Set a user's e-mail address", r.putContact)
	httpapi.HandleFull(r.API, httpapi.Customer, "DELETE /contacts/{userId}", "Forget a user's e-mail address", r.deleteContact)
	httpapi.Handle(r.API, httpapi.Customer, "GET /contacts/{userId}", "Read a user's e-mail address", r.getContact)
	httpapi.Handle(r.API, httpapi.Support, "GET /contacts", "List e-mail addresses", r.listContacts)

	httpapi.Handle(r.API, httpapi.Operator, "PUT /webhooks/{id}", "Set a webhook, and get its secret", r.putWebhook)
	httpapi.HandleFull(r.API, httpapi.Operator, "DELETE /webhooks/{id}", "Delete a webhook", r.deleteWebhook)
	httpapi.Handle(r.API, httpapi.Support, "GET /webhooks/{id}", "Read a webhook", r.getWebhook)
	httpapi.Handle(r.API, httpapi.Support, "GET /webhooks", "List webhooks", r.listWebhooks)
	httpapi.Handle(r.API, httpapi.Operator, "POST /webhooks/{id}/rotate-secret", "Replace a webhook's secret", r.rotateSecret)
	r.registerLog()
	describePayloads(r.API)
}

func (r routes) putContact(ctx context.Context, in *struct {
	httpapi.ByUser
	Body Contact
}) (Contact, error) {
	if !isAddress(in.Body.Email) {
		return Contact{}, httpapi.Invalid("body.email", "must be one address, such as customer@example.com")
	}
	contact := Contact{UserID: in.UserID, Email: in.Body.Email}
	if in.Body.Language != "" {
		tag, err := language.Parse(in.Body.Language)
		if err != nil {
			return Contact{}, httpapi.Invalid("body.language", "must be a language tag, such as de or pt-BR")
		}
		contact.Language = tag.String()
	}
	return contacts.Put(ctx, r.DB, contact)
}

func (r routes) deleteContact(ctx context.Context, in *httpapi.ByUser) (*struct{}, error) {
	_, err := r.DB.Exec(ctx, "DELETE FROM contacts WHERE user_id = $1", in.UserID)
	return nil, err
}

func (r routes) getContact(ctx context.Context, in *httpapi.ByUser) (Contact, error) {
	contact, err := contacts.Get(ctx, r.DB, in.UserID)
	return contact, httpapi.IfMissing(err, "CONTACT_NOT_FOUND")
}

func (r routes) listContacts(ctx context.Context, q *httpapi.PageQuery) (httpapi.Page[Contact], error) {
	return httpapi.ListAll(*q, "user_id", func(c Contact) string { return c.UserID }, contacts.Reader(ctx, r.DB))
}

func (r routes) putWebhook(ctx context.Context, in *struct {
	httpapi.ByID
	Body Webhook
}) (hook Webhook, err error) {
	if err := checkURL(in.Body.URL, r.settings.AllowPrivate); err != nil {
		return hook, httpapi.Invalid("body.url", "%s", err)
	}
	err = pgx.BeginFunc(ctx, r.DB, func(tx pgx.Tx) error {
		// The lock is for the limit; batches still read. It goes alone, because preparing the insert takes a weaker one.
		if _, err := tx.Exec(ctx, "LOCK webhooks IN SHARE ROW EXCLUSIVE MODE"); err != nil {
			return err
		}
		put, err := tx.Exec(ctx, `INSERT INTO webhooks (id, lane, url, events, secret, updated_by)
			SELECT $1::text, $2, $3, $4, $5, $7 WHERE (SELECT count(*) FROM webhooks WHERE id <> $1) < $6
			ON CONFLICT (id) DO UPDATE SET url = excluded.url, events = excluded.events, updated_by = excluded.updated_by`,
			in.ID, uuid.New(), in.Body.URL, in.Body.Events, newSecret(), maxWebhooks, httpapi.Actor(ctx))
		if err != nil {
			return err
		}
		if put.RowsAffected() == 0 {
			return httpapi.Refuse("TOO_MANY_WEBHOOKS", "there may be at most %d webhooks", maxWebhooks)
		}
		hook, err = webhooks.Get(ctx, tx, in.ID)
		return err
	})
	return hook, err
}

func (r routes) deleteWebhook(ctx context.Context, in *httpapi.ByID) (*struct{}, error) {
	_, err := r.DB.Exec(ctx, "DELETE FROM webhooks WHERE id = $1", in.ID)
	return nil, err
}

func (r routes) findWebhook(ctx context.Context, id string) (Webhook, error) {
	hook, err := webhooks.Get(ctx, r.DB, id)
	return hook, httpapi.IfMissing(err, "WEBHOOK_NOT_FOUND")
}

func (w *Webhook) withoutSecret() Webhook {
	return Webhook{ID: w.ID, URL: w.URL, Events: w.Events, RotatedAt: w.RotatedAt, UpdatedBy: w.UpdatedBy}
}

func (r routes) getWebhook(ctx context.Context, in *httpapi.ByID) (Webhook, error) {
	hook, err := r.findWebhook(ctx, in.ID)
	return hook.withoutSecret(), err
}

func (r routes) listWebhooks(ctx context.Context, q *httpapi.PageQuery) (httpapi.Page[Webhook], error) {
	page, err := httpapi.ListAll(*q, "id", func(w Webhook) string { return w.ID }, webhooks.Reader(ctx, r.DB))
	return httpapi.MapPage(page, (*Webhook).withoutSecret), err
}

func (r routes) rotateSecret(ctx context.Context, in *httpapi.ByID) (Webhook, error) {
	_, err := r.DB.Exec(ctx, "UPDATE webhooks SET old_secret = secret, secret = $2, rotated_at = $3, updated_by = $4 WHERE id = $1",
		in.ID, newSecret(), time.Now(), httpapi.Actor(ctx))
	if err != nil {
		return Webhook{}, err
	}
	return r.findWebhook(ctx, in.ID)
}

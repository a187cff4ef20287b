// Package httpapi is what the services' HTTP routes share: keys, tokens and roles, limits, problems, input checks and paging.
package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"
)

const (
	// Prefix starts every path of the API.
	Prefix = "/api/v1"
	// Timeout bounds every call. It leaves room for a booking's wait for its outcome.
	Timeout = 15 * time.Second
)

// Handle serves a route such as "PUT /slots/{id}", and answers 200 with what serve returns.
func Handle[I, O any](api huma.API, role Role, route, summary string, serve func(context.Context, *I) (O, error), options ...Option) {
	HandleFull(api, role, route, summary, func(ctx context.Context, in *I) (*struct{ Body O }, error) {
		body, err := serve(ctx, in)
		return &struct{ Body O }{body}, err
	}, options...)
}

// HandleFull is Handle for answers with headers or a status of their own, or with no body. O is a huma output struct.
func HandleFull[I, O any](api huma.API, role Role, route, summary string, serve func(context.Context, *I) (*O, error), options ...Option) {
	if wrapped, ok := api.(Wrapped); ok {
		HandleFull(wrapped.API, role, route, summary, func(ctx context.Context, in *I) (out *O, _ error) {
			err := wrapped.Around(ctx, func(ctx context.Context) (err error) { out, err = serve(ctx, in); return err })
			return out, err
		}, options...)
		return
	}
	method, path, _ := strings.Cut(route, " ")
	resource, _, _ := strings.Cut(path[1:], "/")
	operation := huma.Operation{
		OperationID: strings.ToLower(method) + strings.NewReplacer("/", "-", "{", "by-", "}", "").Replace(path),
		Method:      method, Path: Prefix + path, Summary: summary, Tags: []string{resource}, MaxBodyBytes: maxBodyBytes,
	}
	role.admit(&operation)
	for _, option := range options {
		option(&operation)
	}
	huma.Register(api, operation, func(ctx context.Context, in *I) (*O, error) {
		checks := inputChecks{method: method, customer: CallerOf(ctx).UserID}
		if problem := checks.value(reflect.ValueOf(in), "", ""); problem != nil {
			return nil, problem
		}
		ctx, cancel := context.WithTimeout(ctx, Timeout)
		defer cancel()
		out, err := serve(ctx, in)
		if err != nil {
			return nil, asProblem(ctx, route, err)
		}
		return out, nil
	})
	documentRequest(api, method, operation.Path)
}

// Wrapped is an API whose routes are each served through Around, whose error stands for the route's.
type Wrapped struct {
	huma.API
	Around func(ctx context.Context, serve func(context.Context) error) error
}

// Option adjusts a route.
type Option func(*huma.Operation)

// Created makes a route answer 201.
func Created(operation *huma.Operation) { operation.DefaultStatus = http.StatusCreated }

// Accepted makes a route answer 202.
func Accepted(operation *huma.Operation) { operation.DefaultStatus = http.StatusAccepted }

// RateLimitCustomers limits how often each customer may call a route, such as one by which codes could be guessed.
func RateLimitCustomers(operation *huma.Operation) { operation.Metadata[rateLimitedKey] = true }

const rateLimitedKey = "rateLimited"

// AlsoAccepted documents that a route may answer 202 with a T.
func AlsoAccepted[T any](api huma.API) Option {
	return func(operation *huma.Operation) {
		operation.Responses = map[string]*huma.Response{
			"202":     {Description: "Accepted", Content: jsonContent[T](api, "application/json")},
			"default": {Description: "Error", Content: jsonContent[Problem](api, problemType)},
		}
	}
}

// ByID is the input of a route whose only parameter is a name of the user's choosing.
type ByID struct {
	ID string `path:"id" maxLength:"200"`
}

// ByUUID is the input of a route whose only parameter is a UUID.
type ByUUID struct {
	ID uuid.UUID `path:"id"`
}

// ByUser is the input of a route whose only parameter is a user.
type ByUser struct {
	UserID string `path:"userId" maxLength:"200"`
}

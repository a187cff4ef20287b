package httpapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pavane-saga/pavane/events"
	"github.com/pavane-saga/pavane/internal/base/tokens"
)

var errNoCredentials = errors.New("send a valid key or token as Authorization: Bearer VALUE")

// authorize enforces the roles that each operation's OpenAPI security is made from.
func (s *Server) authorize(ctx huma.Context, next func(huma.Context)) {
	admitted := admittedBy(ctx.Operation())
	if admitted&Anyone != 0 {
		next(ctx)
		return
	}
	switch caller, err := s.identify(ctx.Context(), ctx.Header("Authorization")); {
	case errors.Is(err, tokens.ErrIssuerUnreachable):
		ctx.SetHeader("Retry-After", "1")
		refuse(ctx, Refuse(Unavailable, "%v", err))
	case err != nil:
		ctx.SetHeader("WWW-Authenticate", "Bearer")
		refuse(ctx, Refuse(Unauthorized, "%s", events.Clip(err.Error())))
	case admitted&caller.Role == 0:
		refuse(ctx, Refuse(Forbidden, "this call needs the role %s", admitted))
	default:
		next(huma.WithValue(ctx, callerKey{}, caller))
	}
}

func (s *Server) identify(ctx context.Context, authorization string) (Caller, error) {
	scheme, credential, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return Caller{}, errNoCredentials
	}
	sum := digest(credential)
	if caller, ok := s.keyHolders[sum]; ok {
		return caller, nil
	}
	if s.tokens == nil || strings.Count(credential, ".") != 2 {
		return Caller{}, errNoCredentials
	}
	claims, err := s.tokens.Verify(ctx, strings.TrimSpace(credential), sum)
	if err != nil {
		return Caller{}, err
	}
	return tokenHolder(claims)
}

func tokenHolder(claims tokens.Claims) (Caller, error) {
	user := claims.Subject
	if user == "" || len(user) > events.MaxIDBytes || user != strings.TrimSpace(user) || !events.IsText(user) {
		return Caller{}, fmt.Errorf("the token's sub must be a user id: 1 to %d bytes, with no space around them", events.MaxIDBytes)
	}
	caller := Caller{Role: roleNamed(*cmp.Or(claims.Role, new("customer"))), Actor: "user:" + user}
	switch caller.Role {
	case Customer:
		caller.UserID = user
	case Operator, Support:
	default:
		return Caller{}, errors.New("the token's pavane_role must be customer, support or operator")
	}
	return caller, nil
}

// limitCustomers counts each customer's calls of each route that has the option RateLimitCustomers.
func (s *Server) limitCustomers(ctx huma.Context, next func(huma.Context)) {
	operation, user := ctx.Operation(), CallerOf(ctx.Context()).UserID
	if user != "" && operation.Metadata[rateLimitedKey] != nil {
		if turn := s.customerCalls.Take(ctx.Context(), operation.OperationID+":"+user); !turn.Allowed {
			ctx.SetHeader("Retry-After", strconv.Itoa(max(1, int(math.Ceil(turn.RetryAfter.Seconds())))))
			refuse(ctx, Refuse(RateLimited, "a customer may make this call %d times a minute", s.access.CustomerRateLimit))
			return
		}
	}
	next(ctx)
}

// Identity is who a key or token stands for.
type Identity struct {
	Role string `json:"role" enum:"operator,support,client,customer"`
	Name string `json:"name" doc:"The key's name, or the token's subject."`
}

// SignIn is what a page needs to get a token from the issuer.
type SignIn struct {
	Issuer   string `json:"issuer,omitempty" doc:"Absent if only keys are accepted."`
	Audience string `json:"audience,omitempty"`
	ClientID string `json:"clientId,omitempty" doc:"The console's."`
}

func (s *Server) routeIdentity() {
	Handle(s.API, Customer, "GET /me", "See who the key or token stands for", func(ctx context.Context, _ *struct{}) (Identity, error) {
		_, name, _ := strings.Cut(Actor(ctx), ":")
		return Identity{CallerOf(ctx).Role.String(), name}, nil
	})
	Handle(s.API, Anyone, "GET /sign-in", "See which issuer's tokens are accepted", func(context.Context, *struct{}) (SignIn, error) {
		if s.tokens == nil {
			return SignIn{}, nil
		}
		return SignIn{s.access.OIDCIssuer, s.access.OIDCAudience, s.access.OIDCClientID}, nil
	})
}

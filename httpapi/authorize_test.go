package httpapi

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/pavane-saga/pavane/internal/system/embedded/issuer"
)

func TestOnlyAGoodTokenIsAccepted(t *testing.T) {
	t.Parallel()
	trusted, access := startIssuer(t, nil)
	s := serve(t, access, noRoutes)
	good := jwt.Claims{Issuer: trusted.URL, Audience: jwt.Audience{"another", issuer.Audience}, Subject: "mia", Expiry: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	with := func(claim string, value any) string {
		token, err := trusted.Sign(good, map[string]any{claim: value})
		check(t, err)
		return token
	}
	plain := with("scope", "openid")
	s.expect(plain, "GET /me", "", 200, `{"role":"customer","name":"mia"}`)
	s.expect(with("pavane_role", "support"), "GET /me", "", 200, `{"role":"support","name":"mia"}`)

	parts, asOperator := strings.Split(plain, "."), strings.Split(with("pavane_role", "operator"), ".")
	shared, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: make([]byte, 32)}, nil)
	check(t, err)
	withSharedSecret, err := jwt.Signed(shared).Claims(good).Serialize()
	check(t, err)
	for name, token := range map[string]string{
		"another audience":   with("aud", "another"),
		"no audience":        with("aud", nil),
		"another issuer":     with("iss", "https://issuer.example"),
		"expired":            with("exp", time.Now().Add(-time.Second).Unix()),
		"no expiry":          with("exp", nil),
		"not valid yet":      with("nbf", time.Now().Add(time.Hour).Unix()),
		"no subject":         with("sub", ""),
		"a padded subject":   with("sub", "mia "),
		"a long subject":     with("sub", strings.Repeat("m", 201)),
		"an unknown role":    with("pavane_role", "admin"),
		"an empty role":      with("pavane_role", ""),
		"the client's role":  with("pavane_role", "client"),
		"a list of roles":    with("pavane_role", []string{"operator"}),
		"unsigned":           base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".",
		"a shared secret":    withSharedSecret,
		"changed claims":     parts[0] + "." + asOperator[1] + "." + parts[2],
		"an unpublished key": tokenFor(t, issuer.New(strings.TrimSuffix(trusted.URL, issuer.Path), "another password"), "mia", "customer"),
	} {
		if got := s.call(token, "GET /me", ""); got.status != http.StatusUnauthorized {
			t.Errorf("%s: %d %s", name, got.status, got.body)
		}
	}
	serve(t, Access{}, noRoutes).expect(plain, "GET /me", "", 401, Unauthorized)

	brief := with("exp", time.Now().Add(5*time.Second).Unix())
	s.expect(brief, "GET /me", "", 200, "mia")
	eventually(t, "a remembered token expires", func() bool { return s.call(brief, "GET /me", "").status == http.StatusUnauthorized })
}

func TestKnownKeysOutlastAnOutageButNotTheirWithdrawal(t *testing.T) {
	t.Parallel()
	var serving atomic.Pointer[http.Handler]
	var fetches atomic.Int64
	first, access := startIssuer(t, func(started http.Handler) http.Handler {
		serving.Store(&started)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fetches.Add(1)
			(*serving.Load()).ServeHTTP(w, r)
		})
	})
	second := issuer.New(strings.TrimSuffix(first.URL, issuer.Path), "rotated")
	s := serve(t, access, noRoutes)
	old, rotated := tokenFor(t, first, "mia", "customer"), tokenFor(t, second, "mia", "customer")
	s.expect(old, "GET /me", "", 200, "mia")

	serving.Store(new(http.NotFoundHandler()))
	before, start := fetches.Load(), time.Now()
	for range 3 {
		s.expect(rotated, "GET /me", "", 503, "the issuer does not answer")
	}
	if asked := fetches.Load() - before; float64(asked) > time.Since(start).Seconds()+1 {
		t.Errorf("the issuer was asked %d times in %s", asked, time.Since(start))
	}
	s.expect(tokenFor(t, first, "noor", "customer"), "GET /me", "", 200, "noor")

	serving.Store(&second.Handler)
	s.expect(rotated, "GET /me", "", 200, "mia")
	s.expect(old, "GET /me", "", 401, Unauthorized)
}

type ownedThing struct {
	UserID string `json:"userId,omitempty"`
}

type ownedQuery struct {
	UserID string `query:"userId" json:"userId"`
}

func TestACustomerActsOnlyAsThemselvesAndWithinTheirRate(t *testing.T) {
	t.Parallel()
	trusted, access := startIssuer(t, nil)
	access.CustomerRateLimit = 2
	s := serve(t, access, func(s *Server) {
		Handle(s.API, Customer, "GET /things", "", echo[ownedQuery])
		Handle(s.API, Customer, "GET /wallets/{userId}", "", echo[ByUser])
		Handle(s.API, Customer, "POST /things", "", echoBody[[]ownedThing])
		Handle(s.API, Customer, "POST /guesses", "", echoBody[ownedThing], RateLimitCustomers)
	})
	mia := tokenFor(t, trusted, "mia", "customer")
	s.expect(mia, "GET /things", "", 200, `"mia"`)
	s.expect(mia, "GET /things?userId=noor", "", 403, "query.userId")
	s.expect(mia, "GET /wallets/mia", "", 200, `"mia"`)
	s.expect(mia, "GET /wallets/noor", "", 403, "path.userId")
	s.expect(mia, "POST /things", `[{}]`, 200, `"mia"`)
	s.expect(mia, "POST /things", `[{"userId": "mia"}, {"userId": "noor"}]`, 403, "body.userId")
	s.expect(clientKey, "GET /things?userId=noor", "", 200, `"noor"`)

	for range 2 {
		s.expect(mia, "POST /guesses", "{}", 200, "")
	}
	if limited := s.expect(mia, "POST /guesses", "{}", 429, RateLimited); limited.header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	s.expect(tokenFor(t, trusted, "noor", "customer"), "POST /guesses", "{}", 200, "")
	for range 3 {
		s.expect(clientKey, "POST /guesses", `{"userId": "mia"}`, 200, "")
	}
}

func TestTheActorIsAKeysNameOrATokensSubject(t *testing.T) {
	t.Parallel()
	trusted, access := startIssuer(t, nil)
	access.NamedKeys = []string{"billing:operator:se:cret", "desk:support:other"}
	s := serve(t, access, func(s *Server) {
		Handle(s.API, Operator, "POST /edits", "", func(ctx context.Context, _ *struct{}) (string, error) { return Actor(ctx), nil })
	})
	s.expect(operatorKey, "POST /edits", "", 200, `"key:operator"`)
	s.expect("se:cret", "POST /edits", "", 200, `"key:billing"`)
	s.expect(tokenFor(t, trusted, "ada", "operator"), "POST /edits", "", 200, `"user:ada"`)
	s.expect("other", "POST /edits", "", 403, "operator")
	s.expect("", "GET /sign-in", "", 200, trusted.URL)
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	for _, c := range []struct {
		setting string
		change  func(*Access)
	}{
		{"PAVANE_OPERATOR_KEY", func(a *Access) { a.OperatorKeys = nil }},
		{"PAVANE_CLIENT_KEY", func(a *Access) { a.ClientKeys = []string{"secret-2", " "} }},
		{"must differ", func(a *Access) { a.ClientKeys = a.OperatorKeys }},
		{"must differ", func(a *Access) { a.NamedKeys = []string{"desk:support:secret-1"} }},
		{"PAVANE_NAMED_KEYS", func(a *Access) { a.NamedKeys = []string{"desk:customer:secret-3"} }},
		{"PAVANE_NAMED_KEYS", func(a *Access) { a.NamedKeys = []string{"desk:support: "} }},
		{"PAVANE_OIDC_AUDIENCE", func(a *Access) { a.OIDCIssuer = "https://issuer.example" }},
		{"PAVANE_OIDC_ISSUER", func(a *Access) { a.OIDCIssuer, a.OIDCAudience = "http://issuer.example", "shop" }},
		{"PAVANE_CORS_ORIGINS", func(a *Access) { a.CORSOrigins = []string{"https://shop.example/"} }},
		{"PAVANE_CORS_ORIGINS", func(a *Access) { a.CORSOrigins = []string{"*"} }},
	} {
		access := Access{OperatorKeys: []string{"secret-1"}, ClientKeys: []string{"secret-2"}}
		c.change(&access)
		if _, err := NewServer(access); err == nil || !strings.Contains(err.Error(), c.setting) || strings.Contains(err.Error(), "secret-") {
			t.Errorf("%+v: %v", access, err)
		}
	}
}

func TestOnlyListedOriginsMayCall(t *testing.T) {
	t.Parallel()
	const shop = "https://shop.example"
	open, closed := serve(t, Access{CORSOrigins: []string{shop}}, noRoutes), serve(t, Access{}, noRoutes)
	for _, c := range []struct {
		server       testServer
		origin, want string
	}{{open, shop, shop}, {open, shop + ".other.example", ""}, {closed, shop, ""}} {
		preflight := c.server.call("", "OPTIONS /me", "", "Origin", c.origin,
			"Access-Control-Request-Method", "GET", "Access-Control-Request-Headers", "authorization,idempotency-key")
		refusal := c.server.call("", "GET /me", "", "Origin", c.origin)
		for _, got := range []reply{preflight, refusal} {
			if allowed := got.header.Get("Access-Control-Allow-Origin"); allowed != c.want {
				t.Errorf("%s: status %d allows %q, want %q", c.origin, got.status, allowed, c.want)
			}
		}
	}
}

// Package tokens verifies the JWTs of one OpenID Connect issuer.
package tokens

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
)

// ErrIssuerUnreachable is for a token whose signing key is not known, and cannot be fetched now.
var ErrIssuerUnreachable = errors.New("the token's signing key is not known, and the issuer does not answer")

// Only algorithms with a public key, so that nothing which the issuer publishes can sign.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// Claims are what Pavane reads in a token.
type Claims struct {
	Subject string  `json:"sub"`
	Role    *string `json:"pavane_role,omitempty"`
}

// Verifier checks tokens, and remembers the good ones, because a signature costs a large part of what a booking does.
type Verifier struct {
	*keyring
	audience string
}

// NewVerifier reaches nothing yet.
func NewVerifier(issuer, audience string) *Verifier {
	return &Verifier{newKeyring(issuer), audience}
}

// Verify returns the claims of a token that the issuer signed for the audience, and that has not expired.
// Its errors are fit to show to the token's holder. digest is the token's SHA-256, which is most of the work for a known one.
func (v *Verifier) Verify(ctx context.Context, token string, digest [sha256.Size]byte) (Claims, error) {
	if claims, ok := v.current.Load().verified.get(digest); ok {
		return claims, nil
	}
	signed, err := jose.ParseSignedCompact(token, algorithms)
	if err != nil {
		return Claims{}, errors.New("the token is not a JWT signed with an RSA, ECDSA or EdDSA key")
	}
	header := signed.Signatures[0].Header
	keys, err := v.keysWith(ctx, header.KeyID)
	if err != nil {
		return Claims{}, err
	}
	config := &oidc.Config{ClientID: v.audience, SupportedSigningAlgs: []string{header.Algorithm}}
	good, err := oidc.NewVerifier(v.issuer, keys.named(header.KeyID), config).Verify(ctx, token)
	var claims Claims
	if err == nil {
		err = good.Claims(&claims)
	}
	if err != nil {
		return Claims{}, fmt.Errorf("the token is refused: %w", err)
	}
	keys.verified.put(digest, verifiedToken{claims, good.Expiry})
	return claims, nil
}

type verifiedToken struct {
	Claims
	expires time.Time
}

// cache holds the latest tokens in two generations, which bounds it without keeping an order.
type cache struct {
	mu           sync.RWMutex
	newer, older map[[sha256.Size]byte]verifiedToken
}

const tokensInGeneration = 20_000

func (c *cache) get(digest [sha256.Size]byte) (Claims, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	token, ok := c.newer[digest]
	if !ok {
		token = c.older[digest]
	}
	return token.Claims, time.Now().Before(token.expires)
}

func (c *cache) put(digest [sha256.Size]byte, token verifiedToken) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newer == nil || len(c.newer) >= tokensInGeneration {
		c.newer, c.older = map[[sha256.Size]byte]verifiedToken{}, c.newer
	}
	c.newer[digest] = token
}

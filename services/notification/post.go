package notification

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/pavane-saga/pavane/events"
)

// oldSecretLasts is how long after a rotation deliveries carry both signatures.
const oldSecretLasts = 24 * time.Hour

// poster sends webhooks.
type poster struct{ transport http.RoundTripper }

// newPoster uses no proxy and follows no redirect, since either could lead where the dialer would not go.
func newPoster(allowPrivate bool) poster {
	dialer := &net.Dialer{Timeout: attemptTimeout}
	if !allowPrivate {
		dialer.Control = refusePrivate
	}
	return poster{&http.Transport{
		DialContext: dialer.DialContext, TLSHandshakeTimeout: attemptTimeout, ForceAttemptHTTP2: true, DisableCompression: true,
		MaxIdleConnsPerHost: postsAtOnce, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: 64 << 10,
	}}
}

func (p poster) post(ctx context.Context, hook Webhook, d *Delivery) Attempt {
	request, err := signedRequest(ctx, hook, d, time.Now())
	if err != nil {
		return failure(ctx, err)
	}
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		return failure(ctx, err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // only so that the connection can be used again

	switch code := response.StatusCode; {
	case code/100 == 2:
		return Attempt{Code: code, final: Delivered}
	case code/100 == 3:
		return Attempt{Code: code, Error: "redirects are not followed"}
	case code == http.StatusGone:
		return Attempt{Code: code, Error: "the endpoint is gone", final: Failed}
	default:
		return Attempt{Code: code, Error: "the endpoint answered " + strconv.Itoa(code)}
	}
}

// failure makes an error storable: it may quote whatever the other side sent.
func failure(ctx context.Context, err error) Attempt {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return Attempt{Error: "no answer within " + attemptTimeout.String()}
	}
	return Attempt{Error: oneLine(events.Clip(err.Error()))}
}

func signedRequest(ctx context.Context, hook Webhook, d *Delivery, now time.Time) (*http.Request, error) {
	secrets := []string{hook.Secret}
	if hook.RotatedAt != nil && now.Sub(*hook.RotatedAt) < oldSecretLasts {
		secrets = append(secrets, hook.OldSecret)
	}
	signatures := make([]string, len(secrets))
	for i, secret := range secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = signer.Sign(d.ID.String(), now, []byte(d.Body)); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, strings.NewReader(d.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Pavane")
	request.Header.Set(standardwebhooks.HeaderWebhookID, d.ID.String())
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return request, nil
}

func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// checkURL refuses early what could never be delivered. Where a name leads is checked at each connection.
func checkURL(text string, allowPrivate bool) error {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return errors.New("must be an http or https URL")
	case !isPort(cmp.Or(u.Port(), "80")):
		return errors.New("must have a port from 1 to 65535")
	case u.User != nil:
		return errors.New("must hold no user or password; verify the signature instead")
	case !allowPrivate && isPrivateLiteral(u.Hostname()):
		return errPrivate
	}
	return nil
}

func isPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

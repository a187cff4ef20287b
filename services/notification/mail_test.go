package notification

import (
	"context"
	"io"
	"net"
	"testing"
	"time"

	"github.com/wneessen/go-mail"
)

func TestMailNeedsTLSUnlessItStaysOnTheMachine(t *testing.T) {
	for url, want := range map[string]mail.TLSPolicy{
		"smtp://mail.example": mail.TLSMandatory, "smtp://10.0.0.1:25": mail.TLSMandatory, "smtp://localhost?tls=on": mail.TLSMandatory,
		"smtp://localhost:1025": mail.NoTLS, "smtp://[::1]": mail.NoTLS, "smtp://mail.example?tls=off": mail.NoTLS,
	} {
		m, err := newMailer(Settings{SMTPURL: url, MailFrom: "a@shop.example"})
		if err != nil {
			t.Fatal(err)
		}
		if client, _ := mail.NewClient(m.host, m.options...); client.TLSPolicy() != want.String() {
			t.Errorf("%s has the policy %s, want %s", url, client.TLSPolicy(), want)
		}
	}
}

func TestASilentMailServerIsHungUpOn(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	m, err := newMailer(Settings{SMTPURL: "smtp://" + listener.Addr().String(), MailFrom: "a@shop.example"})
	if err != nil {
		t.Fatal(err)
	}
	m.options = append(m.options, mail.WithTimeout(time.Hour))
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	result := make(chan Attempt)
	go func() { result <- m.send(ctx, "b@shop.example", &Delivery{}) }()

	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	giveUp()
	_, _ = io.Copy(io.Discard, conn) // until the other side closes
	if attempt := <-result; attempt.Error == "" || attempt.final != "" {
		t.Errorf("got %+v, want a failure that is retried", attempt)
	}
}

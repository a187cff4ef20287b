package saga

import (
	"context"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// Main is the whole main function of a service's own binary.
func Main[S any](service Service[S]) {
	MainWith(func(struct{}) Service[S] { return service })
}

// MainWith is Main for a service with settings of its own: a struct with kong tags, like Config.
func MainWith[Settings, S any](build func(Settings) Service[S]) {
	var cli struct {
		Config
		Listen      string `env:"PAVANE_LISTEN" default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve HTTP."`
		MigrateOnly bool   `help:"Apply migrations and exit."`
		CheckReady  bool   `help:"Exit 0 if the service at the listen address is ready: a health check for an image with no shell."`
	}
	var settings Settings
	member := Member{Service: build(settings)}
	command := kong.Parse(&cli, kong.Description("Runs the "+member.Name()+" service."), kong.Embed(&settings),
		kong.Embed(&member.Database, `prefix:"`+member.Name()+`-"`, `envprefix:"`+member.envPrefix()+`"`))
	member.Service = build(settings)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if cli.CheckReady {
		command.FatalIfErrorf(checkReady(ctx, cli.Listen))
		return
	}
	if cli.MigrateOnly {
		command.FatalIfErrorf(Migrate(ctx, member))
		return
	}
	command.FatalIfErrorf(Run(ctx, cli.Config, cli.Listen, member))
}

// Run serves the members at a TCP address until ctx ends.
func Run(ctx context.Context, config Config, address string, members ...Member) error {
	host, err := NewHost(ctx, config, members...)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	host.tuneProcess()
	slog.Info("listening", "address", listener.Addr().String())
	return host.Serve(ctx, listener)
}

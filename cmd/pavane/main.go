// Pavane is the command line of a booking backend for limited things.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// commands has one field a command. Each type has a method Run(context.Context) error.
type commands struct {
	Dev devCommand `cmd:"" help:"Run every service over embedded PostgreSQL, broker and registry."`

	Run runCommand `cmd:"" help:"Run services against configured infrastructure."`

	Migrate migrateCommand `cmd:"" help:"Apply migrations."`

	Audit         auditCommand  `cmd:"" help:"Check that places, coupons and money agree across the services."`
	RewindTracker rewindCommand `cmd:"" help:"Have a stopped tracker read the topics again, to rebuild its database."`

	Contracts contractCommands `embed:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command := kong.Parse(&commands{}, kong.Name("pavane"), kong.Description("A booking backend for limited things."),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command.FatalIfErrorf(command.Run())
}

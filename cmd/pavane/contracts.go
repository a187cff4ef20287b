package main

// contractCommands are the commands about events, schemas and topics.
type contractCommands struct {
	Flow flowCommand `cmd:"" help:"Print who consumes and emits what, or the Kafka ACLs for it."`

	Schemas schemasCommands `cmd:"" help:"Check, release or register the events' schemas."`

	Topics topicsCommands `cmd:"" help:"Show or make the topics."`
}

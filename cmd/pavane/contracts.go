package main

// contractCommands are the commands about events, schemas and topics.
type contractCommands struct{}

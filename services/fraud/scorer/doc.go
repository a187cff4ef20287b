// Package scorer is the gRPC contract between the fraud service and an outside scorer.
package scorer

//go:generate go run ../../../tools/genproto ../../../proto pavane/fraud/v1/scorer.proto

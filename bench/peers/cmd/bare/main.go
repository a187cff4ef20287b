// Bare runs the nine statements with no engine: the ceiling for one transaction per step.
package main

import (
	"context"

	"github.com/pavane-saga/pavane/bench/peers/drive"
	"github.com/pavane-saga/pavane/bench/peers/steps"
)

func main() {
	pool := drive.Open(0)
	drive.Run("bare", pool, func(b steps.Booking) error {
		for i := range steps.All {
			if err := steps.Run(context.Background(), pool.QueryRow, i, b); err != nil {
				return err
			}
			drive.Done(i, b)
		}
		return nil
	})
}

package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"
)

// usage is what a deployment has used so far. Reading it needs Linux.
type usage struct {
	cpu               map[string]float64 // seconds, by service or "PostgreSQL", "Kafka" and "driver"
	replicaCPU        map[int]float64    // the same, by process id
	databaseCPU       map[string]float64 // the part of PostgreSQL's that each service's connections used
	wal, disk, topics float64            // bytes
	deadlocks         float64
}

func (r *rig) usage(ctx context.Context, d deployment) (u usage, err error) {
	var backend int
	err = r.admin.QueryRow(ctx, `SELECT pg_backend_pid(), pg_current_wal_lsn() - '0/0',
		(SELECT sum(pg_database_size(oid)) FROM pg_database), (SELECT sum(deadlocks) FROM pg_stat_database)`).
		Scan(&backend, &u.wal, &u.disk, &u.deadlocks)
	if err != nil {
		return u, err
	}
	all, err := procfs.AllProcs()
	if err != nil {
		return u, err
	}
	stats := map[int]procfs.ProcStat{}
	for _, process := range all {
		if stat, err := process.Stat(); err == nil { // it may have just ended
			stats[process.PID] = stat
		}
	}
	postmaster := stats[stats[backend].PPID]
	const ticksPerSecond = 100
	u.replicaCPU = map[int]float64{}
	u.cpu = map[string]float64{
		"driver":     stats[os.Getpid()].CPUTime(),
		"PostgreSQL": postmaster.CPUTime() + float64(postmaster.CUTime+postmaster.CSTime)/ticksPerSecond,
	}
	for _, stat := range stats {
		if stat.PPID == postmaster.PID {
			u.cpu["PostgreSQL"] += stat.CPUTime()
		}
	}
	if u.databaseCPU, err = r.databaseCPU(ctx, d, stats); err != nil {
		return u, err
	}
	for _, p := range d.Processes("") {
		if p.URL() != "" {
			u.replicaCPU[p.PID()] = stats[p.PID()].CPUTime()
			u.cpu[p.Services[0]] += u.replicaCPU[p.PID()]
		}
	}
	if r.Kafka == nil {
		return u, nil
	}
	u.cpu["Kafka"] = stats[r.Kafka.PID(0)].CPUTime()
	return u, filepath.WalkDir(filepath.Join(r.Dir, "kafka"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".log" {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				u.topics += float64(info.Size())
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func (r *rig) databaseCPU(ctx context.Context, d deployment, stats map[int]procfs.ProcStat) (map[string]float64, error) {
	seconds := map[string]float64{}
	for service, url := range d.Databases {
		config, err := pgx.ParseConfig(url)
		if err != nil {
			return nil, err
		}
		rows, _ := r.admin.Query(ctx, "SELECT pid FROM pg_stat_activity WHERE datname = $1 AND backend_type = 'client backend'", config.Database)
		pids, err := pgx.CollectRows(rows, pgx.RowTo[int])
		if err != nil {
			return nil, err
		}
		for _, pid := range pids {
			seconds[service] += stats[pid].CPUTime()
		}
	}
	return seconds, nil
}

// during returns what was used while work ran.
func (r *rig) during(ctx context.Context, d deployment, work func() error) (usage, error) {
	before, err := r.usage(ctx, d)
	if err == nil {
		err = work()
	}
	if err != nil {
		return usage{}, err
	}
	u, err := r.usage(ctx, d)
	for name := range u.cpu {
		u.cpu[name] -= before.cpu[name]
	}
	for name := range u.databaseCPU {
		u.databaseCPU[name] -= before.databaseCPU[name]
	}
	for pid := range u.replicaCPU {
		u.replicaCPU[pid] -= before.replicaCPU[pid]
	}
	u.wal, u.disk, u.topics, u.deadlocks = u.wal-before.wal, u.disk-before.disk, u.topics-before.topics, u.deadlocks-before.deadlocks
	return u, err
}

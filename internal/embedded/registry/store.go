package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/pavane-saga/pavane/internal/embedded/home"
)

const catalogFile = "registry.json"

// store holds the catalog. A change is made to a copy, which readers see only
// once it is on disk, so no client learns an id that a crash could take back.
type store struct {
	dir     *home.Dir
	current atomic.Pointer[catalog]
	writing sync.Mutex
	closed  bool
}

func openStore(dir *home.Dir) (*store, error) {
	loaded := newCatalog()
	saved, err := os.ReadFile(dir.Path(catalogFile))
	if err == nil {
		err = json.Unmarshal(saved, loaded)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read %s: %w", dir.Path(catalogFile), err)
	}
	s := &store{dir: dir}
	s.current.Store(loaded)
	return s, nil
}

func (s *store) update(change func(*catalog) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.closed {
		return errors.New("the registry is stopping")
	}
	next := s.current.Load().clone()
	if err := change(next); err != nil {
		return err
	}
	content, err := json.MarshalIndent(next, "", "  ")
	if err != nil {
		return err
	}
	if err := s.dir.WriteFile(catalogFile, content); err != nil {
		return err
	}
	s.current.Store(next)
	return nil
}

func (s *store) close() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.closed = true
	return s.dir.Close()
}

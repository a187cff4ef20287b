package kafka

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
)

// image has the version that pom.xml names.
const image = "apache/kafka:4.4.0"

// containerNode is a broker in a container, which Testcontainers' reaper
// removes if this process dies.
type containerNode struct {
	docker    *testcontainers.DockerClient
	container *testcontainers.DockerContainer
	published string
}

func dockerAnswers(ctx context.Context) (answers bool) {
	// Testcontainers has paths that panic where it finds no engine.
	defer func() { _ = recover() }()
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return false
	}
	defer provider.Close()
	return provider.Health(ctx) == nil
}

func prepareContainer(ctx context.Context, _ Options) (*Cluster, error) {
	// The host's port is chosen here, because the broker must advertise it and
	// a restart must keep it.
	free, err := freeListeners(1)
	if err != nil {
		return nil, err
	}
	published := free[0].client
	_, hostPort, _ := net.SplitHostPort(published)

	inside := listeners{client: ":9092", internal: "localhost:9093", controller: "localhost:9094"}
	advertised := inside
	advertised.client = published
	s := settingsFor(0, []listeners{inside})
	s["advertised.listeners"] = advertised.String()

	docker, err := testcontainers.NewDockerClientWithOpts(ctx)
	if err != nil {
		return nil, err
	}
	created, err := testcontainers.Run(ctx, image,
		testcontainers.WithNoStart(),
		testcontainers.WithEnv(s.environment()),
		testcontainers.WithExposedPorts("9092/tcp"),
		testcontainers.WithHostConfigModifier(func(host *container.HostConfig) {
			host.PortBindings = network.PortMap{
				network.MustParsePort("9092/tcp"): {{HostIP: netip.MustParseAddr("127.0.0.1"), HostPort: hostPort}},
			}
		}))
	release := sync.OnceValue(func() error {
		return errors.Join(testcontainers.TerminateContainer(created), docker.Close())
	})
	if err != nil {
		return nil, errors.Join(err, release())
	}
	return &Cluster{nodes: []node{&containerNode{docker, created, published}}, release: release}, nil
}

func (n *containerNode) start(ctx context.Context, brokers int) error {
	if err := n.container.Start(ctx); err != nil {
		return err
	}
	for {
		err := checkServing(ctx, n.published, brokers)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if n.pid() == 0 {
			return errors.New("the container stopped while starting")
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (n *containerNode) kill() error {
	if n.pid() == 0 {
		return nil
	}
	return n.container.Stop(context.Background(), new(time.Duration(0)))
}

func (n *containerNode) freeze() error {
	_, err := n.docker.ContainerPause(context.Background(), n.container.ID, client.ContainerPauseOptions{})
	return err
}

func (n *containerNode) thaw() error {
	_, err := n.docker.ContainerUnpause(context.Background(), n.container.ID, client.ContainerUnpauseOptions{})
	return err
}

func (n *containerNode) pid() int {
	state, err := n.container.State(context.Background())
	if err != nil {
		return 0
	}
	return state.Pid
}

func (n *containerNode) address() string { return n.published }

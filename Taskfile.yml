version: "3"

tasks:
  default:
    cmds: [task --list]
    silent: true

  build:
    desc: Build pavane and each service's own binary into bin/
    cmds:
      - go build -o bin/ ./cmd/pavane ./services/.../cmd/...

  generate:
    desc: Write the Go types, the event catalogue and the console's diagram again
    cmds:
      - go generate ./...

  lint:
    desc: Run gofmt, go vet and golangci-lint on all code, the slow tests too
    cmds:
      - files=$(gofmt -l .); test -z "$files" || { echo "$files"; exit 1; }
      - go vet -tags slow work
      - golangci-lint run --build-tags slow $(go list -m -f '{{"{{"}}.Dir{{"}}"}}/...')

  test:
    desc: Run the tests, on the embedded broker
    cmds:
      - go test -parallel 4 work {{.CLI_ARGS}}

  test:kafka:
    desc: Run the end-to-end tests on Apache Kafka, with two replicas of each service
    env: {PAVANE_TEST_BROKER: kafka}
    cmds:
      - go test -count=1 ./e2e {{.CLI_ARGS}}

  test:secure:
    desc: The same with SCRAM over TLS, and only the printed ACLs
    env: {PAVANE_TEST_BROKER: secure-kafka}
    cmds:
      - go test -count=1 -timeout 30m ./e2e {{.CLI_ARGS}}

  test:pgbouncer:
    desc: Run the end-to-end tests behind PgBouncer
    env: {PAVANE_TEST_POOLER: pgbouncer}
    cmds:
      - go test -count=1 ./e2e {{.CLI_ARGS}}

  test:apicurio:
    desc: Run the end-to-end tests of schemas and bad records on Apicurio
    env: {PAVANE_TEST_REGISTRY: apicurio}
    cmds:
      - go test -count=1 -parallel 1 ./e2e -run 'RegisterTheirSchemas|SecondAvroLibrary|OtherTeamsPrograms|WithoutProvisioning|OneBadRecord' {{.CLI_ARGS}}

  test:slow:
    desc: Run the slow tests (Debezium, rolling replacement, clusters, schemathesis, memory caps, query plans, crashed workers)
    cmds:
      - go test -count=1 -p 1 -timeout 60m -tags slow ./e2e/cards ./e2e/cluster ./e2e/debezium ./e2e/deploy ./e2e/guards ./e2e/kafka ./e2e/places ./e2e/plans ./e2e/rollout ./internal/system/checker

  test:upgrade:
    desc: Open a dev folder of the released build, and replace released services under load. It needs the git history.
    cmds:
      - go test -count=1 -timeout 20m -tags slow ./e2e/rollout -run Released {{.CLI_ARGS}}

  mutate:
    desc: Take out each rule and guard in turn, and list those that the checker can do without
    cmds:
      - go run ./tools/mutate

  fuzz:
    desc: Fuzz the wire decoder and the file reader, a minute each
    cmds:
      - go test ./events -run '^$' -fuzz FuzzDecode -fuzztime 1m
      - go test ./internal/base/rows -run '^$' -fuzz FuzzRead -fuzztime 1m

  chaos:
    desc: Run 200,000 bookings through 200 faults on three Kafka brokers
    cmds:
      - go run ./e2e/chaos {{.CLI_ARGS}}

  bench:
    desc: Measure Pavane, Restate, DBOS and plain SQL. After --, name another benchmark or --help.
    cmds:
      - go run ./bench/cmd/bench {{.CLI_ARGS}}

  bench:console:
    desc: Time the console's pages over 100,000 shows and 1,000,000 bookings. One that takes over 200 ms fails.
    cmds:
      - go test -count=1 -tags slow -v ./e2e -run TestPagesOfALargeConsole -args -within 200ms

  bench:recall:
    desc: Time each deciding service as it recalls 100,000 bookings, on Apache Kafka
    env: {PAVANE_TEST_BROKER: kafka}
    cmds:
      - go test -count=1 -timeout 30m -tags slow -v ./e2e -run TestTwoReplicasRecall -args -forget 100000

  bench:tokens:
    desc: Time routes with a customer's token and with a key
    cmds:
      - go test ./e2e -run '^$' -bench TokenAgainstKey -benchtime 100x

  bench:cards:
    desc: Time card bookings through a slow gateway, and calling off a slot
    cmds:
      - go test -tags slow -run '^$' -bench . -benchtime 1x ./e2e/cards

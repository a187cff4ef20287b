apiVersion: apps/v1
kind: Deployment
metadata: {name: each-service}
spec:
  replicas: 2
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # their variables, such as PAVANE_PORT, would mix with the settings
      terminationGracePeriodSeconds: 45
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: service
          ports: [{name: http, containerPort: 8080}]
          # A rollout waits for /readyz. After that a pod stays in service, since it takes calls while Kafka is away.
          startupProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 3, timeoutSeconds: 3, failureThreshold: 400}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 3}
          lifecycle: {preStop: {sleep: {seconds: 5}}} # until no new connection is sent here
          resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}

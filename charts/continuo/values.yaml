image:
  repository: continuo/operator
  # The default is the chart's appVersion.
  tag: ""
  # As sha256:… Where it is set, the tag is only a note.
  digest: ""
  pullPolicy: IfNotPresent

workerImage:
  repository: continuo/worker
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent

# As in a pod: [{name: registry}]. Each must be in the release's namespace, and in every namespace with a source or sink.
imagePullSecrets: []

# The namespaces to serve, which must exist. Empty means all.
namespaces: []

# Turn both off for a second install in one cluster.
installCrds: true
# Adds the kinds to Kubernetes' view, edit and admin roles.
aggregateRoles: true

kafka:
  # Required: host:port, or several with commas between. Workers in every namespace use the same address.
  bootstrapServers: ""
  tls:
    enabled: false
    # A Secret of the release's namespace with the key ca.crt. Without one, the JRE's authorities are trusted.
    caSecret: ""
    # For mutual TLS: a Secret of the release's namespace with the keys tls.crt and tls.key. Workers never get it.
    clientSecret: ""
    # Whether that key is encrypted, with its password in the key key.password.
    clientKeyEncrypted: false
  auth:
    # ScramSha512, ScramSha256, Plain or None. With mutual TLS alone, it is None.
    type: None
    # A Secret of the release's namespace with the keys username and password. Workers never get it.
    credentialsSecret: ""
  # With ScramSha512, make a user for each source, sink and KafkaUserAcl. Otherwise workers need worker.kafkaSecret.
  manageUsers: true
  # Grant those users their ACLs. When off, status.requiredAcls lists what to grant.
  manageAcls: true

# What a namespace may use beyond the Kafka names that start with "<namespace>.". For example:
#   team-a:
#     prefixes: [legacy.]                 topics, groups and transactional ids
#     principals: ["User:CN=billing"]     external principals
tenants: {}

# Of the operator and every worker. A change restarts them.
logs:
  # json or text.
  format: json
  # debug, info or warn.
  level: info

# See docs/monitoring.md. The first two need the Prometheus Operator's CRDs.
monitoring:
  # On the PodMonitors and the PrometheusRule, for your Prometheus to select them by.
  labels: {}
  podMonitors:
    enabled: false
    interval: 30s
  alerts:
    enabled: false
    # Where your people can read that page. Each alert adds its section.
    runbookUrl: docs/monitoring.md
    # On every alert, for routing.
    labels: {}
    # Rates are taken over this time, and a fault that returns within it counts as lasting. At least four intervals.
    window: 2m
    # Each also takes enabled: false.
    rules:
      Gap: {severity: critical, for: 1m}
      GapRepaired: {severity: info, for: 0s, withinSeconds: 3600}
      SourceStalled: {severity: critical, for: 10m}
      SinkStalled: {severity: critical, for: 10m}
      RetentionUnhealthy: {severity: critical, for: 5m}
      RetentionShort: {severity: warning, for: 30m}
      RetainedLogGrowing: {severity: warning, for: 30m, aboveBytes: 1073741824}
      SourceLagging: {severity: warning, for: 15m, aboveSeconds: 300}
      SinkLagging: {severity: warning, for: 15m, aboveSeconds: 300}
      DeadLetters: {severity: warning, for: 5m}
      DifferencesFound: {severity: warning, for: 0s}
      UpgradeUnfinished: {severity: warning, for: 1h}
      WorkerDown: {severity: critical, for: 10m}
      WorkerRestarting: {severity: warning, for: 0s}
      ResourceNotReady: {severity: warning, for: 15m}
      OperatorDown: {severity: critical, for: 10m}
      OperatorNotReconciling: {severity: critical, for: 10m}
      ReconcilesFailing: {severity: warning, for: 15m}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"
    annotations: {}

# How long a deleted source waits for its slot to be dropped, before it goes with a warning.
cleanupTimeoutSeconds: 120

networkPolicy:
  # One for the operator, and one for each source and sink.
  enabled: false
  # Who may scrape their metrics, as the "from" of an ingress rule.
  metricsFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  # Egress rules. Without any, egress is left as it is. The operator needs DNS, the API server and Kafka.
  operatorEgress: []
  # Workers need DNS, Kafka and their databases.
  workerEgress: []

# One leads, and the others stand by.
replicas: 2
# How long after a leader's last sign of life another takes over.
leaseSeconds: 15

# The rest is for the operator's pods. Those of a source or sink have its spec.worker.
resources:
  requests:
    cpu: 100m
  limits:
    memory: 512Mi
nodeSelector: {}
tolerations: []
# The default prefers a node for each replica.
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
podLabels: {}
podAnnotations: {}

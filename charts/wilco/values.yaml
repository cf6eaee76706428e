# docs/operators/kubernetes.md explains the choices. A key that is not here is refused.

fullnameOverride: ""  # NAME below. Default: the release's, with -wilco added unless it holds that word.
clusterDomain: cluster.local

# The images are REGISTRY/wilco-control, wilco-relay and wilco-tools.
image:
  registry: ""        # Such as registry.example.com/voice. Empty: the images are on the nodes already.
  tag: ""             # Default: the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []     # Names.

# By default the chart makes both secrets once, and keeps them through upgrades and uninstalls. Tools that only
# render it, such as Argo CD, cannot see what it made before: give them secrets of your own.
keys:
  existingSecret: ""  # With admin, game and relay: each 24 ASCII characters or more, with no newline.
tls:
  existingSecret: ""  # With tls.crt, tls.key and ca.crt, for the name NAME-control.NAMESPACE.svc.
  extraNames: []      # More names or addresses for the chart's own certificate, for callers outside the cluster.

control:
  replicas: 1         # More need PostgreSQL.
  database:           # Give either for PostgreSQL. Otherwise it is SQLite, on the volume below.
    url: ""           # postgresql://USER:PASSWORD@HOST/NAME
    existingSecret: ""
    existingSecretKey: url
    caSecret: ""      # A Secret with the database's CA. Control then checks its certificate (sslmode=verify-full).
    caSecretKey: ca.crt
  persistence:
    size: 2Gi
    storageClass: ""  # Default: the cluster's.
    existingClaim: ""
  service:
    type: ClusterIP
    annotations: {}
    loadBalancerSourceRanges: []  # CIDRs of game servers and operators, for type LoadBalancer.
  # Keys of control's configuration file: nets, entry_address, session_ttl, room_ttl, log_level, log_format, and the
  # limits, whose names start with max_. If you raise max_state_mib, raise the volume and both memory limits as much.
  settings: {}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 2Gi}
  disruptionBudget: true  # With two replicas or more.
  extraEnv: []        # These three are added to the pod as they are.
  extraVolumes: []
  extraVolumeMounts: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}        # Default: prefer separate nodes.
  topologySpreadConstraints: []
  priorityClassName: ""

relay:
  # host:    on the node's own network.
  # service: behind one Service each, for clusters that forbid that.
  mode: host
  replicas: 2         # At least 2, so that one can drain to another.
  workers: 1          # Threads that carry voice. Request a core for each.
  # Worker W of relay N is at port + N * portsPerRelay + W, by UDP and TCP.
  port: null          # Default: 7400, or 30400 for NodePort Services.
  portsPerRelay: 10   # The most workers. Do not change it, or port, on a running fleet.
  metricsPort: 9401   # In host mode relay N takes metricsPort + N, on the node's internal address.
  # The host that players are given. It may hold {ordinal}, {node} and {hostIP}. Default: that of the relay's
  # LoadBalancer Service; otherwise its node's ExternalIP or, with none, InternalIP.
  address: ""
  service:            # In service mode.
    type: LoadBalancer  # Or NodePort.
    tcp: true         # False for a balancer that cannot mix UDP and TCP.
    annotations: {}   # Values may hold {ordinal}.
    loadBalancerClass: ""
    # A DNS name of yours. It adds the shared Service NAME-entry, at port - 1, and goes in every token.
    entryAddress: ""
    entryAnnotations: {}
  # The node's interface on which to send by AF_XDP. Host mode only. Each worker on a node takes one of its
  # queues. The relay then runs as root with NET_RAW and IPC_LOCK, and its voice bypasses the node's firewall.
  xdp: ""
  # The longest that a drain may take. It usually takes seconds. By default a relay waits up to 600 s for players to
  # reach another, since a cloud's balancer can take minutes to lead to a new pod.
  drainTimeoutSeconds: null
  requireSpare: true  # Refuse an upgrade that would replace the only relay that is ready.
  # Keys of the relay's configuration file: region, max_hold_ms, frame_rate_limit, log_level, log_format.
  settings: {}
  # Set no CPU limit: throttling is heard as gaps.
  resources:
    requests: {cpu: 500m, memory: 64Mi}
    limits: {memory: 2Gi}  # One relay may have to hold all the state that control accepts.
  autoscaling:        # It needs the metrics API, and takes over from replicas.
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    targetCPUUtilizationPercentage: 60
  disruptionBudget: true
  extraEnv: []        # These three are added to the pod as they are.
  extraVolumes: []
  extraVolumeMounts: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}        # Default: prefer separate nodes.
  topologySpreadConstraints: []
  priorityClassName: ""

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# Limits who may connect. The lists are of NetworkPolicy peers.
networkPolicy:
  enabled: false
  apiFrom: [{podSelector: {}}]           # Game servers and operators. Default: this namespace.
  metricsFrom: [{namespaceSelector: {}}] # Default: the cluster.
  nodeCIDRs: []       # Required in host mode, where relays call control from their nodes' addresses.

# The first two need the Prometheus Operator, and the last Grafana's dashboard sidecar.
monitoring:
  serviceMonitor:
    enabled: false
    interval: 15s
    labels: {}
  alerts:
    enabled: false
    labels: {}
  dashboards:
    enabled: false
    labels: {grafana_dashboard: "1"}
    annotations: {}

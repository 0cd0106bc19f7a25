# Required: the address that browsers use, such as https://chips.example.com/ or https://example.com/chips/.
publicUrl: ""

# Build it from the Dockerfile, and push it where the cluster can pull it.
image:
  repository: diecast
  tag: "" # By default the chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Servers, up to 16. Each layout lives on one of them.
replicas: 2

gpu:
  enabled: true # false draws on the CPU. true fails rather than do so.
  resource: nvidia.com/gpu
  runtimeClassName: ""

# Of each server, besides its GPU. The limits also set its memory budget and its number of threads.
resources:
  requests: { cpu: "8", memory: 32Gi }
  limits: { cpu: "16", memory: 32Gi }
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}

# Mounted read-only at /layouts.
layouts:
  claim: "" # Required: a PersistentVolumeClaim that all the servers' nodes can mount.
  subPath: ""
  groups: [] # Numeric groups that may read the files. The servers run as user 10001.

# Mounted at /uploads.
uploads:
  enabled: true
  claim: "" # By default the chart makes a ReadWriteMany claim, which outlives the release.
  storageClass: ""
  size: 100Gi
  quotaMB: 90000

database:
  secret: "" # Required: a Secret whose key holds postgresql://USER:PASSWORD@HOST/DATABASE.
  key: url
  port: 5432 # For the network policy.

# Without a secret, people get in by links alone.
signIn:
  secret: "" # A Secret whose key holds what the authenticating proxy sends.
  key: secret
  grants: [] # Such as "owner group:cad /layouts".

metrics:
  secret: "" # A Secret whose key holds the bearer token for /metrics on each server's port "http".
  key: token

drainSeconds: 5
clusterDomain: cluster.local

# Further keys of the configuration file, such as idle-minutes. `diecast generate config` lists them.
settings: {}

haproxy:
  image:
    repository: haproxy
    tag: "2.8"
    pullPolicy: IfNotPresent
  replicas: 2
  resources:
    requests: { cpu: 500m, memory: 256Mi }
    limits: { cpu: "4", memory: 1Gi }
  nodeSelector: {}
  tolerations: []

# In front of HAProxy. It speaks plain HTTP, so it stays within the cluster.
service:
  port: 80
  annotations: {}

# For the host and path of publicUrl.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""
  # With sign-in, the authenticating proxy's Service, whose upstream is this chart's.
  service: ""
  port: 80

# Servers are reached only by HAProxy, and reach only DNS and the database's port.
networkPolicy:
  enabled: true
  from: [] # Peers that may reach HAProxy, such as the ingress controller. Empty admits all.
  metricsFrom: [] # Peers that may scrape the servers and HAProxy.

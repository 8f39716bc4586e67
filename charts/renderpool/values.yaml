# One image runs the operator, the gateways and the workers. None is published: build and push one with `make image`.
image:
  repository: renderpool
  # By default the chart's appVersion. Pods pull a tag once, so give each build a tag of its own.
  tag: ''

# As `[{name: login}]`. The pools' pods use them too, so each pool's namespace needs Secrets of these names.
imagePullSecrets: []

# One replica leads. All of them serve the metrics API.
replicas: 2

# The namespaces whose pools the operator runs, and the only ones in which it gets rights over pools. Empty means all.
watchNamespaces: []

# Where HPAs read a pool's demand. `auto` takes the custom metrics API if no other provider serves it, else the
# external one, and only while some pool autoscales. `custom` and `external` pin the group, and serve it while there is
# any pool. `none` serves nothing.
metricsApi: auto

security:
  # For pools that set no `security.sandbox`: Chrome or Runtime. See docs/security.md.
  sandbox: Chrome

crd:
  # The CRD upgrades with the chart and stays after an uninstall. Turn this off if something else installs it.
  install: true

# For the operator's own pods.
resources:
  requests:
    cpu: 50m
    memory: 192Mi
  limits:
    memory: 512Mi
nodeSelector: {}
tolerations: []
affinity: {}
podLabels: {}
podAnnotations: {}
priorityClassName: ''

# These need the Prometheus operator's CRDs, and Grafana's dashboard sidecar.
monitoring:
  podMonitor:
    enabled: false
    interval: 30s
    labels: {}
  rules:
    enabled: false
    labels: {}
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: '1'

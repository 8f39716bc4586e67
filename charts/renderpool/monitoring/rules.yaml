# Gateways and workers both count each render. Only the gateways see all that callers see, so the rules read those.
groups:
  - name: renderpool
    rules:
      - record: pool:renderpool_requests:rate5m
        expr: >-
          sum by (namespace, pool) (
            rate(renderpool_render_duration_seconds_count{component="gateway"}[5m])
            or rate(renderpool_failures_total{component="gateway"}[5m])
          )

      - alert: RenderPoolQueueWaitHigh
        expr: >-
          histogram_quantile(0.95, sum by (namespace, pool, le) (
            rate(renderpool_queue_wait_seconds_bucket{component="gateway", priority="interactive"}[5m])
          )) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Interactive renders wait long for a slot in {{ $labels.namespace }}/{{ $labels.pool }}.
          description: Raise replicas or autoscaling.maxReplicas, or send bulk work with priority batch.

      - alert: RenderPoolRendersSlow
        expr: >-
          histogram_quantile(0.95, sum by (namespace, pool, kind, le) (
            rate(renderpool_render_duration_seconds_bucket{component="gateway"}[5m])
          )) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Renders of kind {{ $labels.kind }} are slow in {{ $labels.namespace }}/{{ $labels.pool }}.
          description: In Server-Timing, a long load points to the origin, and a long capture to large pages or too little CPU.

      - alert: RenderPoolMemoryHigh
        expr: renderpool_memory_bytes / renderpool_memory_limit_bytes > 0.7
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Worker {{ $labels.namespace }}/{{ $labels.pod }} is near its memory limit.
          description: Near the limit a worker takes fewer renders, and ends the heaviest. Raise sizing.memoryPerSlot.

      - alert: RenderPoolFailing
        expr: >-
          sum by (namespace, pool, code) (
            rate(renderpool_failures_total{component="gateway", code=~"internal|no_browser|browser_lost|worker_lost|disk_full"}[5m])
          ) / ignoring (code) group_left pool:renderpool_requests:rate5m > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Renders fail with {{ $labels.code }} in {{ $labels.namespace }}/{{ $labels.pool }}.
          description: The fault is the pool's, not a page's. docs/operations.md says what to do for each code.

      - alert: RenderPoolRefusing
        expr: >-
          sum by (namespace, pool) (
            rate(renderpool_failures_total{component="gateway", code=~"queue_full|queue_timeout"}[5m])
          ) / pool:renderpool_requests:rate5m > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.namespace }}/{{ $labels.pool }} answers {{ $value | humanizePercentage }} of requests with 429.'
          description: Raise replicas or autoscaling.maxReplicas.

      - alert: RenderPoolBrowsersCrashing
        expr: sum by (namespace, pool) (increase(renderpool_browser_restarts_total{reason=~"crash|unresponsive"}[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: Browsers keep crashing or freezing in {{ $labels.namespace }}/{{ $labels.pool }}.
          description: The workers' logs have the cause. On starved CPUs, raise browser.healthTimeout.

      - alert: RenderPoolNotReady
        expr: max by (namespace, pool) (label_replace(renderpool_operator_pool_ready, "namespace", "$1", "pool_namespace", "(.*)")) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.namespace }}/{{ $labels.pool }} is not ready.'
          description: kubectl describe renderpool -n {{ $labels.namespace }} {{ $labels.pool }} says why.

      - alert: RenderPoolOperatorDown
        expr: absent(renderpool_operator_leader == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No renderpool operator leads.
          description: Pools go on rendering, but take no changes, and those that sleep do not wake.

{{- with .Values.monitoring.podMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "renderpool.monitoringMetadata" (list $ .labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: renderpool
  namespaceSelector:
    {{- if $.Values.watchNamespaces }}
    matchNames: {{ append $.Values.watchNamespaces $.Release.Namespace | uniq | toJson }}
    {{- else }}
    any: true
    {{- end }}
  podMetricsEndpoints:
    - port: admin
      interval: {{ .interval | quote }}
      # The rules and the dashboard select on these labels, and on `namespace` and `pod`.
      relabelings:
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_renderpool_dev_pool]
          targetLabel: pool
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
          targetLabel: component
{{- end }}
{{- end }}

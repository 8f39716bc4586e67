{{- with .Values.monitoring.rules }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "renderpool.monitoringMetadata" (list $ .labels) | nindent 2 }}
spec: {{- $.Files.Get "monitoring/rules.yaml" | trim | nindent 2 }}
{{- end }}
{{- end }}

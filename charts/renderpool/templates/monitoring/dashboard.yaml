{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "renderpool.monitoringMetadata" (list $ .labels) | nindent 2 }}
data:
  renderpool.json: | {{- $.Files.Get "monitoring/dashboard.json" | trim | nindent 4 }}
{{- end }}
{{- end }}

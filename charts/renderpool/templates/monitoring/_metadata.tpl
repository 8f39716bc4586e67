{{/* Takes the root context and the labels by which Prometheus or Grafana picks the object up. */}}
{{- define "renderpool.monitoringMetadata" -}}
{{- $root := first . -}}
name: {{ include "renderpool.name" $root }}-monitoring
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- range $name, $value := merge (dict) (last .) (include "renderpool.labels" $root | fromYaml) }}
  {{ $name | quote }}: {{ $value | quote }}
  {{- end }}
{{- end -}}

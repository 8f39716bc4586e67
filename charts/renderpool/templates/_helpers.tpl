{{- define "renderpool.name" -}}
{{- ternary .Release.Name (printf "%s-renderpool" .Release.Name) (contains "renderpool" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "renderpool.operator" -}}
{{ include "renderpool.name" . }}-operator
{{- end -}}

{{/* For objects outside the release's namespace. The operator finds its ClusterRole by this name. */}}
{{- define "renderpool.qualified" -}}
{{ include "renderpool.operator" . }}.{{ .Release.Namespace }}
{{- end -}}

{{/* Helm reads a tag such as 20270102 from a values file as a float. */}}
{{- define "renderpool.image" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
{{ .Values.image.repository }}:{{ ternary (int64 $tag) $tag (kindIs "float64" $tag) }}
{{- end -}}

{{- define "renderpool.selector" -}}
app.kubernetes.io/name: renderpool
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: operator
{{- end -}}

{{- define "renderpool.labels" -}}
app.kubernetes.io/name: renderpool
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "renderpool.metadata" -}}
name: {{ include "renderpool.operator" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "renderpool.labels" . | nindent 2 }}
{{- end -}}

{{- define "renderpool.subjects" -}}
- kind: ServiceAccount
  name: {{ include "renderpool.operator" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end -}}

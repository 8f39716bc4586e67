{{- /* What the operator needs for itself, wherever its pools are. */ -}}
{{- $servesMetrics := ne .Values.metricsApi "none" -}}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "renderpool.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "renderpool.qualified" . }}
  labels: {{- include "renderpool.labels" . | nindent 4 }}
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1beta2.custom.metrics.k8s.io, v1beta1.external.metrics.k8s.io]
    verbs: [delete{{ if $servesMetrics }}, create, patch{{ end }}]
  # This role owns the APIService, so that an uninstall removes it.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [{{ include "renderpool.qualified" . }}]
    verbs: [get]
  {{- if $servesMetrics }}
  # kube-system has one of this name, which says how to recognise the API server's front proxy.
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [extension-apiserver-authentication]
    verbs: [list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "renderpool.qualified" . }}
  labels: {{- include "renderpool.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "renderpool.qualified" . }}
subjects: {{- include "renderpool.subjects" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "renderpool.metadata" . | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "renderpool.operator" . }}]
    verbs: [get, update]
  {{- if $servesMetrics }}
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create]
  - apiGroups: ['']
    resources: [secrets]
    resourceNames: [{{ include "renderpool.operator" . }}-tls]
    verbs: [list, watch, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "renderpool.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "renderpool.operator" . }}
subjects: {{- include "renderpool.subjects" . | nindent 2 }}

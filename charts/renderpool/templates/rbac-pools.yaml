{{- /* What the operator needs where pools are: bound in each watched namespace, or else in the whole cluster. */ -}}
{{- $name := printf "%s.pools" (include "renderpool.qualified" .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "renderpool.labels" . | nindent 4 }}
rules:
  - apiGroups: [renderpool.dev]
    resources: [renderpools]
    verbs: [list, watch]
  - apiGroups: [renderpool.dev]
    resources: [renderpools/status, renderpools/scale]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [services, serviceaccounts]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: ['']
    resources: [secrets]
    verbs: [create]
  # Patched before a scale-in, to say which are busy.
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, patch]
  # Listed to learn why a pod does not start.
  - apiGroups: ['']
    resources: [events]
    verbs: [create, list]
  # Gateways get this right from the operator, which can grant only what it holds.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
{{- range $namespace := .Values.watchNamespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if $namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "renderpool.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects: {{- include "renderpool.subjects" $ | nindent 2 }}
{{- end }}

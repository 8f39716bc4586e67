{{- /* Whoever may view or edit a namespace's Deployments through the built-in roles may do so with its pools. */ -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "renderpool.qualified" . }}.view
  labels:
    {{- include "renderpool.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
rules:
  - apiGroups: [renderpool.dev]
    resources: [renderpools, renderpools/status, renderpools/scale]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "renderpool.qualified" . }}.edit
  labels:
    {{- include "renderpool.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: 'true'
rules:
  - apiGroups: [renderpool.dev]
    resources: [renderpools, renderpools/scale]
    verbs: [create, update, patch, delete, deletecollection]

apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "renderpool.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "renderpool.selector" . | nindent 6 }}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow

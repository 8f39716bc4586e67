# One worker sized from the nodes' memory, two gateways, and a generated token in the Secret docs-tokens.
apiVersion: renderpool.dev/v1alpha1
kind: RenderPool
metadata:
  name: docs
spec: {}

# Grows with demand for slots, and sleeps after ten idle minutes. It needs no Prometheus and no adapter.
apiVersion: renderpool.dev/v1alpha1
kind: RenderPool
metadata:
  name: cards
spec:
  autoscaling:
    minReplicas: 0
    maxReplicas: 10

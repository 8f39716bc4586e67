# KEDA in place of `autoscaling`, for a pool in the namespace default and a release renderpool in the namespace
# renderpool. The URL and its answer are tested; KEDA itself has not been run against them.
apiVersion: renderpool.dev/v1alpha1
kind: RenderPool
metadata:
  name: exports
spec:
  sizing: {slots: 5}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: exports
spec:
  scaleTargetRef: {apiVersion: renderpool.dev/v1alpha1, kind: RenderPool, name: exports}
  # At zero, a pool without `autoscaling` refuses renders.
  minReplicaCount: 1
  maxReplicaCount: 10
  triggers:
    - type: metrics-api
      metadata:
        url: http://renderpool-operator.renderpool.svc:9090/load/default/exports
        valueLocation: demand
        # 80% of a worker's slots.
        targetValue: '4'

# An HPA of your own, in place of `autoscaling`. Install the chart with `metricsApi: custom`, which pins the group.
apiVersion: renderpool.dev/v1alpha1
kind: RenderPool
metadata:
  name: reports
spec: {}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: reports
spec:
  scaleTargetRef: {apiVersion: renderpool.dev/v1alpha1, kind: RenderPool, name: reports}
  maxReplicas: 10
  metrics:
    - type: Object
      object:
        describedObject: {apiVersion: renderpool.dev/v1alpha1, kind: RenderPool, name: reports}
        metric: {name: queue_depth}
        target: {type: AverageValue, averageValue: '2'}

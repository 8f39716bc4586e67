# Renders one frontend in the cluster and nothing else, for callers in one namespace.
apiVersion: renderpool.dev/v1alpha1
kind: RenderPool
metadata:
  name: prerender
spec:
  replicas: 2
  egress:
    public: false
    allow: [frontend.shop.svc.cluster.local]
  networkPolicy:
    from:
      - namespaceSelector:
          matchLabels: {kubernetes.io/metadata.name: shop}

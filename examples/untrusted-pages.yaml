# For pages from strangers: a browser of its own for each render, on nodes set aside for them. It passes the Pod Security
# level `restricted` with Chrome's sandbox on, once image/seccomp.json is on those nodes as renderpool.json.
apiVersion: renderpool.dev/v1alpha1
kind: RenderPool
metadata:
  name: previews
spec:
  browser:
    isolation: Context
    tabsPerBrowser: 1
    restart: {afterCount: 1}
  render:
    timeout: 15s
    maxTimeout: 30s
  worker:
    seccompProfile: {type: Localhost, localhostProfile: renderpool.json}
    nodeSelector: {workload: untrusted}
    tolerations:
      - {key: workload, value: untrusted, effect: NoSchedule}

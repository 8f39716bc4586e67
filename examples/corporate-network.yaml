# Fetches through a proxy, trusts a private CA, has a token for each caller, and brings its own fonts.
#
#   kubectl create secret generic invoice-callers --from-literal=billing=$(openssl rand -hex 32)
#   kubectl create secret generic proxy-login --from-literal=username=... --from-literal=password=...
#   kubectl create configmap corp-ca --from-file=ca.pem
#   kubectl create configmap corp-fonts --from-file=Brand.ttf
apiVersion: renderpool.dev/v1alpha1
kind: RenderPool
metadata:
  name: invoices
spec:
  auth:
    secretName: invoice-callers
  egress:
    allow: ['*.corp.example', 10.2.0.0/16]
    proxy: {url: 'http://proxy.corp.example:3128', secretName: proxy-login}
    caBundle: {configMapName: corp-ca}
  worker:
    volumes:
      - name: fonts
        configMap: {name: corp-fonts}
    volumeMounts:
      - name: fonts
        mountPath: /usr/local/share/fonts/corp

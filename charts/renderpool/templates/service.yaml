apiVersion: v1
kind: Service
metadata: {{- include "renderpool.metadata" . | nindent 2 }}
spec:
  selector: {{- include "renderpool.selector" . | nindent 4 }}
  ports:
    - name: metrics-api
      port: 443
      targetPort: metrics-api
      appProtocol: https
    - name: admin
      port: 9090
      targetPort: admin
      appProtocol: http

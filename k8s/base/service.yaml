apiVersion: v1
kind: Service
metadata:
  name: hedgemeter
spec:
  ports:
    - name: http
      port: 80
      targetPort: http

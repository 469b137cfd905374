apiVersion: v1
kind: Service
metadata:
  name: hedgemeter-redis
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: hedgemeter
    app.kubernetes.io/component: redis
  ports:
    - name: redis
      port: 6379
      targetPort: redis

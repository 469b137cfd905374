apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hedgemeter-redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: hedgemeter
      app.kubernetes.io/component: redis
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: hedgemeter
              app.kubernetes.io/component: service
      ports:
        - port: redis

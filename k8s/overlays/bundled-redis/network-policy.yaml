apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hedgemeter-to-redis
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: hedgemeter
      app.kubernetes.io/component: service
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: hedgemeter
              app.kubernetes.io/component: redis
      ports:
        - port: 6379

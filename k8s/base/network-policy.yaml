apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hedgemeter
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: hedgemeter
  policyTypes: [Ingress, Egress]
  ingress:
    # Label the namespaces of the Ingress controller and of Prometheus.
    - from:
        - namespaceSelector:
            matchLabels:
              hedgemeter-client: "true"
      ports:
        - port: http
  egress:
    # DNS, wherever the cluster runs it. Each overlay opens the way to its Redis.
    - ports:
        - port: 53
          protocol: UDP
        - port: 53
          protocol: TCP

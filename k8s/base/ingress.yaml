apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: hedgemeter
  # Controllers built on nginx allow a body of only 1 MB unless told otherwise.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 1024m
    nginx.ingress.kubernetes.io/proxy-read-timeout: "300"
    nginx.org/client-max-body-size: 1024m
    nginx.org/proxy-read-timeout: 300s
spec:
  tls:
    - hosts: [hedgemeter.example.com]
      secretName: hedgemeter-tls
  rules:
    - host: hedgemeter.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: hedgemeter
                port:
                  name: http

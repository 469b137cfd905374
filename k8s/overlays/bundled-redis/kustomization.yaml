# Brings its own Redis. The Secret `hedgemeter` needs `api-keys` and `redis-password`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hedgemeter
resources:
  - ../../base
  - redis-statefulset.yaml
  - redis-service.yaml
  - redis-network-policy.yaml
  - network-policy.yaml
configMapGenerator:
  - name: hedgemeter-redis
    files: [redis.conf]
patches:
  - path: redis-url.yaml

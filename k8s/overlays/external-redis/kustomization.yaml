# For a Redis that is run elsewhere. The Secret `hedgemeter` needs `api-keys` and `redis-url`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hedgemeter
resources:
  - ../../base
  - network-policy.yaml

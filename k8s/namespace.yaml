# In no kustomization, so that `kubectl delete -k` cannot take the Secret and Redis' volume with it.
apiVersion: v1
kind: Namespace
metadata:
  name: hedgemeter
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted

apiVersion: apps/v1
kind: Deployment
metadata:
  name: hedgemeter
spec:
  template:
    spec:
      containers:
        - name: hedgemeter
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: hedgemeter
                  key: redis-password
            - name: HEDGEMETER_REDIS_URL
              value: redis://:$(REDIS_PASSWORD)@hedgemeter-redis:6379
              valueFrom: null

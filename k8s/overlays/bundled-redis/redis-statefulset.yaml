apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hedgemeter-redis
spec:
  serviceName: hedgemeter-redis
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: hedgemeter
      app.kubernetes.io/component: redis
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hedgemeter
        app.kubernetes.io/component: redis
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: redis
          image: docker.io/library/redis:8-alpine
          # The shell refuses an empty password, which Redis would take for none.
          command:
            - sh
            - -c
            - exec redis-server /etc/redis/redis.conf --requirepass "${REDISCLI_AUTH:?}"
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef:
                  name: hedgemeter
                  key: redis-password
          ports:
            - name: redis
              containerPort: 6379
          # The port is open while the log loads, so a long load is not mistaken for a hang.
          livenessProbe:
            tcpSocket:
              port: redis
            initialDelaySeconds: 10
          readinessProbe:
            exec:
              command: [redis-cli, -e, dbsize]
            periodSeconds: 5
            timeoutSeconds: 3
          resources:
            requests:
              cpu: 250m
              memory: 2Gi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: configuration
              mountPath: /etc/redis
      volumes:
        - name: configuration
          configMap:
            name: hedgemeter-redis
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 8Gi

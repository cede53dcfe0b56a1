apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/name: postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        # Otherwise each mount would make the data writable by the group, which PostgreSQL refuses.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: postgres
          ports:
            - {name: postgres, containerPort: 5432}
          env:
            - {name: PGDATA, value: /var/lib/postgresql/data/agon}
            - {name: POSTGRES_USER, value: agon}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: agon, key: database-password}}
          resources:
            requests: {cpu: 200m, memory: 512Mi}
            limits: {cpu: "4", memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: sockets, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # It has no liveness probe, which could only cut a long recovery short.
          readinessProbe:
            exec: {command: [pg_isready, --host=127.0.0.1, --username=agon]}
            periodSeconds: 5
            timeoutSeconds: 5
      volumes:
        - {name: sockets, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        # A pod's own has 64 MB, which a parallel query or a vacuum of a large store can fill.
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  # There is no other pod to go to, so a probe that is slow on a busy node must not turn the leagues away.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: postgres}
  ports:
    - {name: postgres, port: 5432}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: postgres
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: postgres}

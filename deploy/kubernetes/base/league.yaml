apiVersion: apps/v1
kind: Deployment
metadata:
  name: league
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: league}
  template:
    metadata:
      labels: {app.kubernetes.io/name: league}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {app.kubernetes.io/name: league}
      containers:
        - name: agon
          args:
            - serve
            - league
            - --listen=0.0.0.0:7460
            - --health=0.0.0.0:7470
            - --advertise=$(POD_IP):7460
            - --rules=grpc://rules:7460
            - --send-token=rules
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - {name: AGON_DB, value: "postgres://agon@postgres/agon"}
            - name: PGPASSWORD
              valueFrom: {secretKeyRef: {name: agon, key: database-password}}
            - name: AGON_ADMIN_TOKEN
              valueFrom: {secretKeyRef: {name: agon, key: admin-token}}
            - name: AGON_WORKER_TOKEN
              valueFrom: {secretKeyRef: {name: agon, key: worker-token}}
            - name: AGON_VIEWER_TOKEN
              valueFrom: {secretKeyRef: {name: agon, key: guest-token, optional: true}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: league
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: league}
  ports:
    - {name: grpc, port: 7460, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: league
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: league}

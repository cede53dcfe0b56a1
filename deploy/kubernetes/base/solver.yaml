apiVersion: apps/v1
kind: Deployment
metadata:
  name: solver
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: solver}
  template:
    metadata:
      labels: {app.kubernetes.io/name: solver}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {app.kubernetes.io/name: solver}
      containers:
        - name: agon
          args:
            - serve
            - solver
            - --listen=0.0.0.0:7460
            - --health=0.0.0.0:7470
            - --gateway=grpc://127.0.0.1:7461
            - --solver-memory=1536MiB
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {cpu: "4", memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: solver
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: solver}
  ports:
    - {name: grpc, port: 7460, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: solver
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: solver}

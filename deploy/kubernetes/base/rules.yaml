apiVersion: apps/v1
kind: Deployment
metadata:
  name: rules
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: rules}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rules}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {app.kubernetes.io/name: rules}
      containers:
        - name: agon
          args:
            - serve
            - rules
            - --listen=0.0.0.0:7460
            - --health=0.0.0.0:7470
            - --gateway=grpc://127.0.0.1:7461
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {cpu: "2", memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: rules
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: rules}
  ports:
    - {name: grpc, port: 7460, appProtocol: kubernetes.io/h2c}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rules
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: rules}

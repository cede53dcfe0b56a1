apiVersion: apps/v1
kind: Deployment
metadata:
  name: referee
spec:
  # The autoscaler below owns the number of replicas.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: referee}
  template:
    metadata:
      labels: {app.kubernetes.io/name: referee}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {app.kubernetes.io/name: referee}
      containers:
        - name: agon
          args:
            - serve
            - referee
            # One game to a pod, so that no bot shares a core or memory with another game.
            - --jobs=1
            - --health=0.0.0.0:7470
            - --gateway=grpc://127.0.0.1:7461
            - --rules=grpc://rules:7460
            - --solver=grpc://solver:7460
          # With these equal, as the gateway's are, the pod is Guaranteed: it is the last to be
          # evicted, and the static CPU policy gives its gateway a core of its own.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: 500m, memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: referee
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: referee}
  minReplicas: 3
  maxReplicas: 10
  metrics:
    # The share of its core that a game's bots use. Each further pod needs a further core.
    - type: ContainerResource
      containerResource:
        container: gateway
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleUp:
      policies: [{type: Pods, value: 2, periodSeconds: 60}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: referee
spec:
  # Kubernetes rounds this up, so it is one pod of three.
  maxUnavailable: 33%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: referee}

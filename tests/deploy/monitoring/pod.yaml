# What lies outside the league's namespace: Prometheus, its adapter, and a registry of packages.
apiVersion: v1
kind: Pod
metadata:
  name: monitoring
  namespace: default
  labels: {app.kubernetes.io/name: monitoring}
spec:
  nodeName: node-1
  automountServiceAccountToken: false
  containers:
    - name: prometheus
      image: agon-test/monitoring
      imagePullPolicy: Never
      command: [prometheus, --config.file=/work/monitoring/prometheus.yaml, --storage.tsdb.path=/tmp/data]
      volumeMounts: &mounts
        - {name: credentials, mountPath: /etc/kubernetes}
        - {name: work, mountPath: /work}
    - name: adapter
      image: agon-test/monitoring
      imagePullPolicy: Never
      command: [python3, /work/monitoring/adapter.py]
      volumeMounts: *mounts
    - name: registry
      image: agon-test/monitoring
      imagePullPolicy: Never
      command: [python3, -m, http.server, --directory=/work/registry, "443"]
      volumeMounts: *mounts
  volumes:
    - {name: credentials, hostPath: {path: /etc/kubernetes}}
    - {name: work, hostPath: {path: /work}}
---
apiVersion: v1
kind: Service
metadata: {name: monitoring, namespace: default}
spec:
  selector: {app.kubernetes.io/name: monitoring}
  ports: [{port: 443, targetPort: 6443}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.external.metrics.k8s.io}
spec:
  group: external.metrics.k8s.io
  version: v1beta1
  service: {name: monitoring, namespace: default}
  insecureSkipTLSVerify: true
  groupPriorityMinimum: 100
  versionPriority: 100

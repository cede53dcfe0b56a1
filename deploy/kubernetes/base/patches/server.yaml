# What every Deployment shares. Its container `agon` serves health and metrics on port 7470.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7470"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Agon's own --grace is 25 s.
      terminationGracePeriodSeconds: 40
      # These pods keep nothing, so those of a lost node are replaced after 30 s, and not the usual 5 min.
      tolerations:
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: agon
          image: agon
          ports:
            - {name: health, containerPort: 7470}
          env:
            - {name: AGON_LOG_FORMAT, value: json}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # A league answers only once it has reached its database, and migrated it.
          startupProbe: {httpGet: {path: /livez, port: 7470}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 300}
          readinessProbe: {grpc: {port: 7470}, periodSeconds: 5, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /livez, port: 7470}, periodSeconds: 20, timeoutSeconds: 10}

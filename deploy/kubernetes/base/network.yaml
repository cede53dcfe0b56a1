# No pod in the namespace talks to anything, but as these allow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    # Probes and metrics, from any namespace.
    - from: [{namespaceSelector: {}}]
      ports: [{port: 7470}, {port: 7471}]
  egress:
    # Within the namespace, it is the other end that decides. The next policy has the other pods.
    - to:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: NotIn, values: [postgres, rules, solver]}
    # Clusters differ in where their DNS is.
    - ports: [{port: 53, protocol: UDP}, {port: 53}]
---
# This must not select the pods that are guarded. kube-router lets a connection in to a pod if any
# policy of that pod's matches it, even by a rule for egress.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: clients
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: NotIn, values: [postgres, rules, solver]}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {}}]
---
# The two doors. Both ask for a token.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: league
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: league}
  ingress:
    - ports: [{port: 7460}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: web}
  ingress:
    - ports: [{port: 7480}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rules-and-solver
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [rules, solver]}
  ingress:
    - from:
        - podSelector:
            matchExpressions:
              - {key: app.kubernetes.io/name, operator: In, values: [league, referee, web]}
      ports: [{port: 7460}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: postgres}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: league}
      ports: [{port: 5432}]

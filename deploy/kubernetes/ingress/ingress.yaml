# The annotations are ingress-nginx's for what deploy/nginx.conf sets, which says why each is needed.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: league
  namespace: agon
  annotations:
    nginx.ingress.kubernetes.io/backend-protocol: GRPC
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "86400"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "86400"
spec:
  ingressClassName: nginx
  tls: [{hosts: [api.arena.example.org], secretName: agon-tls}]
  rules:
    - host: api.arena.example.org
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: league, port: {name: grpc}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  namespace: agon
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 81m
    nginx.ingress.kubernetes.io/proxy-read-timeout: "300"
spec:
  ingressClassName: nginx
  tls: [{hosts: [arena.example.org], secretName: agon-tls}]
  rules:
    - host: arena.example.org
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}

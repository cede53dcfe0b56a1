# Opens the league to the outside, for any of the other folders. Write your two host names in this
# folder's files, and put their certificate in the Secret `agon-tls`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ingress.yaml
patches:
  - target: {kind: Deployment, name: web}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --public-url=https://arena.example.org

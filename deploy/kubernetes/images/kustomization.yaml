# Where the images are. To use a registry, change these names and tags.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - {name: agon, newName: agon, newTag: 0.2.0}
  - {name: agon-gateway, newName: agon-gateway, newTag: 0.2.0}
  - {name: agon-example-bot, newName: agon-example-bot, newTag: 0.2.0}
  - {name: postgres, newName: postgres, newTag: 17-bookworm}

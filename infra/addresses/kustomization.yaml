# An overlay lists this folder under `transformers`, which run once it has set its namespace and settings.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - addresses.yaml

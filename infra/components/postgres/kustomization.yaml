# PostgreSQL in the cluster, run by CloudNativePG, which also makes the Secret docmill-db-app.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - postgres.yaml

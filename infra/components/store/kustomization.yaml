# The S3 server of `docmill up` on one volume. It is for development: there is no second copy of anything.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - store.yaml
configMapGenerator:
  - name: docmill
    behavior: merge
    literals:
      - DOCMILL_S3_ENDPOINT=http://docmill-store:9000
      - DOCMILL_S3_PATH_STYLE=true
      - AWS_REGION=us-east-1

# docmill itself. An overlay adds Kafka, PostgreSQL and an object store, or says where they are.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - account.yaml
  - ../../kservice
  - api.yaml
  - coordinator.yaml
  - migrate.yaml
  - network.yaml
configurations:
  - references.yaml
# Every pod reads these settings. The name ends in a hash of them, so a change replaces the pods.
configMapGenerator:
  - name: docmill
    literals:
      - DOCMILL_BUCKET=documents
      - DOCMILL_BROKER_URL=http://kafka-broker-ingress.knative-eventing.svc.cluster.local/NAMESPACE/docmill
      - DOCMILL_DATABASE_MAX_CONNS=8
patches:
  - target: {group: serving.knative.dev, kind: Service}
    patch: |
      - {op: add, path: /spec/template/spec/serviceAccountName, value: docmill}

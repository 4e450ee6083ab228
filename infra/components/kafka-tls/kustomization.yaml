# Kafka is reached over TLS. The Broker reads how from the Secret docmill-kafka-client.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: docmill
    behavior: merge
    literals:
      - DOCMILL_KAFKA_TLS=true
patches:
  - target: {kind: KafkaSource}
    patch: |
      apiVersion: sources.knative.dev/v1
      kind: KafkaSource
      metadata: {name: every}
      spec:
        net:
          tls: {enable: true}
  - patch: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: docmill-broker}
      data: {auth.secret.ref.name: docmill-kafka-client}

# With kafka-tls: the brokers' certificate is checked against ca.crt in the Secret docmill-kafka-client.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: docmill
    behavior: merge
    literals:
      - DOCMILL_KAFKA_CA_FILE=/etc/docmill/kafka/ca.crt
patches:
  - target: {kind: KafkaSource}
    patch: |
      - op: add
        path: /spec/net/tls/caCert
        value:
          secretKeyRef: {name: docmill-kafka-client, key: ca.crt}
  - {path: pod.yaml, target: {group: serving.knative.dev, kind: Service}}
  - {path: pod.yaml, target: {kind: Deployment, name: docmill-(api|coordinator)}}

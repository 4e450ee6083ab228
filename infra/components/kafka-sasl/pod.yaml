- op: add
  path: /spec/template/spec/containers/0/env/-
  value:
    name: DOCMILL_KAFKA_SASL_MECHANISM
    valueFrom:
      secretKeyRef: {name: docmill-kafka-client, key: sasl.mechanism}
- op: add
  path: /spec/template/spec/containers/0/env/-
  value:
    name: DOCMILL_KAFKA_SASL_USER
    valueFrom:
      secretKeyRef: {name: docmill-kafka-client, key: user}
- op: add
  path: /spec/template/spec/containers/0/env/-
  value:
    name: DOCMILL_KAFKA_SASL_PASSWORD
    valueFrom:
      secretKeyRef: {name: docmill-kafka-client, key: password}

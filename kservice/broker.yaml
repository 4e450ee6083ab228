apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: docmill
  labels:
    app.kubernetes.io/part-of: docmill
  annotations:
    eventing.knative.dev/broker.class: Kafka
    # The coordinator and the functions use this topic directly, and it outlives the Broker (B11).
    kafka.eventing.knative.dev/external.topic: doc-events
spec:
  config: {apiVersion: v1, kind: ConfigMap, name: docmill-broker}
  # For Triggers that have no delivery of their own (B6): a subscriber may be down for 27 hours.
  delivery:
    retry: 1000
    backoffPolicy: linear
    backoffDelay: PT0.2S
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: docmill-broker
  labels:
    app.kubernetes.io/part-of: docmill
data:
  bootstrap.servers: docmill-kafka-bootstrap:9092
  # Knative requires these two, though it does not create an external topic.
  default.topic.partitions: "12"
  default.topic.replication.factor: "1"

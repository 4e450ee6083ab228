# Kafka is signed in to with sasl.mechanism, user and password from the Secret docmill-kafka-client.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: KafkaSource}
    patch: |
      apiVersion: sources.knative.dev/v1
      kind: KafkaSource
      metadata: {name: every}
      spec:
        net:
          sasl:
            enable: true
            type:
              secretKeyRef: {name: docmill-kafka-client, key: sasl.mechanism}
            user:
              secretKeyRef: {name: docmill-kafka-client, key: user}
            password:
              secretKeyRef: {name: docmill-kafka-client, key: password}
  - patch: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: docmill-broker}
      data: {auth.secret.ref.name: docmill-kafka-client}
  - {path: pod.yaml, target: {group: serving.knative.dev, kind: Service}}
  - {path: pod.yaml, target: {kind: Deployment, name: docmill-(api|coordinator)}}

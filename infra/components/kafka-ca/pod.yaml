- op: add
  path: /spec/template/spec/volumes/-
  value:
    name: kafka-ca
    secret:
      secretName: docmill-kafka-client
      items:
        - {key: ca.crt, path: ca.crt}
- op: add
  path: /spec/template/spec/containers/0/volumeMounts/-
  value: {name: kafka-ca, mountPath: /etc/docmill/kafka, readOnly: true}

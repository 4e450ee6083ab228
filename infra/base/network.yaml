# Nothing reaches docmill's pods but what these policies admit. They do not limit what the pods reach: the store and
# the receivers of callbacks may be anywhere.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: docmill
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/part-of: docmill
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
      ports:
        - port: 8080
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: docmill-functions
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/part-of: docmill
      app.kubernetes.io/component: function
  policyTypes: [Ingress]
  ingress:
    # The activator and the autoscaler, and the gateway through which the sources deliver.
    - from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: [knative-serving, kourier-system]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: docmill-api
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: docmill-api
  policyTypes: [Ingress]
  ingress:
    # From anywhere: it asks for a token.
    - ports:
        - port: 8080

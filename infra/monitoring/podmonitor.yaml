# base/network.yaml admits a Prometheus that runs in the namespace "monitoring".
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: docmill
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  selector:
    matchLabels:
      app.kubernetes.io/part-of: docmill
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [api, coordinator, function]}
  podMetricsEndpoints:
    - {port: http, interval: 30s}
    # Knative's name for a function's own port. A scrape of it passes no queue proxy, so it keeps no pod alive.
    - {port: user-port, interval: 30s}

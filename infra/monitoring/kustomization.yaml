# For a cluster with the Prometheus Operator: kubectl apply -k infra/monitoring
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: docmill
resources:
  - podmonitor.yaml
  - prometheusrule.yaml
configMapGenerator:
  - name: docmill-dashboard
    files: [dashboard.json]
    options:
      disableNameSuffixHash: true
      # The label by which the sidecar of Grafana's chart finds dashboards.
      labels: {grafana_dashboard: "1"}

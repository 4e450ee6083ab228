# Sends every task's outcome to a service of yours. Set the subscriber, then apply this file to the cluster, or
# give its folder to `docmill up --manifests`. Answer 2xx with no body (B8).
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: docmill-outcomes
spec:
  broker: docmill
  # The Broker also carries requests, which may hold passwords, so name the types that you want.
  filters:
    - any:
        - exact: {type: docmill.task.succeeded.v1}
        - exact: {type: docmill.task.failed.v1}
        - exact: {type: docmill.task.cancelled.v1}
  subscriber:
    uri: http://localhost:9000/outcomes

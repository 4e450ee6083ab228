# It has no rights in the cluster. Attach a cloud role to it, and the store needs no keys.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: docmill
  labels:
    app.kubernetes.io/part-of: docmill
automountServiceAccountToken: false

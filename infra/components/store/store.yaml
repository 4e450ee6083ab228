apiVersion: apps/v1
kind: Deployment
metadata:
  name: docmill-store
  labels:
    app.kubernetes.io/part-of: docmill
    app.kubernetes.io/component: store
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      app.kubernetes.io/name: docmill-store
  template:
    metadata:
      labels:
        app.kubernetes.io/name: docmill-store
        app.kubernetes.io/part-of: docmill
        app.kubernetes.io/component: store
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {fsGroup: 65532}
      containers:
        - name: store
          image: docmill-store
          args: [local, s3, --dir=/data/buckets]
          envFrom:
            - configMapRef: {name: docmill}
            - secretRef: {name: docmill}
          env:
            - {name: DOCMILL_HOST, value: 0.0.0.0}
            - {name: PORT, value: "9000"}
          ports:
            - {name: s3, containerPort: 9000}
          readinessProbe:
            tcpSocket: {port: s3}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: docmill-store}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: docmill-store
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: docmill-store
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  selector:
    app.kubernetes.io/name: docmill-store
  ports:
    - {name: s3, port: 9000, targetPort: s3}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: docmill-store
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: docmill-store
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
      ports:
        - port: 9000

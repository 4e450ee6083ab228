apiVersion: apps/v1
kind: Deployment
metadata:
  name: docmill-coordinator
  labels:
    app.kubernetes.io/part-of: docmill
    app.kubernetes.io/component: coordinator
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: docmill-coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: docmill-coordinator
        app.kubernetes.io/part-of: docmill
        app.kubernetes.io/component: coordinator
    spec:
      serviceAccountName: docmill
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: docmill-coordinator
      containers:
        - name: coordinator
          image: docmill
          args: [coordinator]
          envFrom:
            - configMapRef: {name: docmill}
            - secretRef: {name: docmill}
          env:
            - name: DOCMILL_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: docmill-db-app, key: uri}
            - {name: DOCMILL_TMPDIR, value: /tmp}
            # A killed replica keeps its partitions for this long.
            - {name: DOCMILL_KAFKA_SESSION_TIMEOUT, value: 15s}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 4
          resources:
            requests: {cpu: 250m, memory: 128Mi}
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
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: docmill-coordinator
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: docmill-coordinator

apiVersion: apps/v1
kind: Deployment
metadata:
  name: docmill-api
  labels:
    app.kubernetes.io/part-of: docmill
    app.kubernetes.io/component: api
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: docmill-api
  template:
    metadata:
      labels:
        app.kubernetes.io/name: docmill-api
        app.kubernetes.io/part-of: docmill
        app.kubernetes.io/component: api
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
              app.kubernetes.io/name: docmill-api
      containers:
        - name: api
          image: docmill
          args: [api]
          envFrom:
            - configMapRef: {name: docmill}
            - secretRef: {name: docmill}
          env:
            - name: DOCMILL_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: docmill-db-app, key: uri}
            - {name: DOCMILL_TMPDIR, value: /tmp}
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 4
          lifecycle:
            # Requests keep coming until every node has dropped this pod from the Service.
            preStop:
              sleep: {seconds: 5}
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
          emptyDir: {sizeLimit: 16Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: docmill-api
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: docmill-api
---
apiVersion: v1
kind: Service
metadata:
  name: docmill-api
  labels:
    app.kubernetes.io/part-of: docmill
spec:
  selector:
    app.kubernetes.io/name: docmill-api
  ports:
    - {name: http, port: 80, targetPort: http}

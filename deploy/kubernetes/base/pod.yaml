# What the explorers' and the workers' pods have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9090" }
    spec:
      automountServiceAccountToken: false
      # Or a Service's own EXNAV_* variables could be taken for flags.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: exnav
          image: exnav
          envFrom:
            - configMapRef: { name: exnav }
            - secretRef: { name: exnav-secrets }
          # Named one by one, so that a pod cannot start on a store of its own for want of a key.
          env:
            - { name: EXNAV_DATABASE_URL, valueFrom: { secretKeyRef: { name: exnav-secrets, key: EXNAV_DATABASE_URL } } }
            - { name: EXNAV_BLOB_URL, valueFrom: { secretKeyRef: { name: exnav-secrets, key: EXNAV_BLOB_URL } } }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9090 }
          startupProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 2, failureThreshold: 150 }
          readinessProbe: { httpGet: { path: /readyz, port: metrics }, periodSeconds: 3, timeoutSeconds: 2 }
          livenessProbe: { httpGet: { path: /healthz, port: metrics }, periodSeconds: 10, timeoutSeconds: 5 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/exnav/data }
            - { name: models, mountPath: /var/lib/exnav/models }
            - { name: tls, mountPath: /etc/exnav/tls, readOnly: true }
      volumes:
        - { name: tls, secret: { secretName: exnav-tls, defaultMode: 0440 } }
        - { name: data, emptyDir: {} }
        - { name: models, emptyDir: {} }

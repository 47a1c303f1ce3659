apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/component: worker }
    spec:
      containers:
        - name: exnav
          args: [worker]
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { cpu: "2", memory: 8Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: worker
spec:
  selector: { app.kubernetes.io/component: worker }
  ports:
    - { name: grpc, port: 50051, targetPort: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: worker }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: worker }
  minReplicas: 1
  maxReplicas: 16
  # Needs an adapter that serves max(exnav_queue_depth): see docs/operating.md.
  metrics:
    - type: External
      external: { metric: { name: exnav_queue_depth }, target: { type: AverageValue, averageValue: "4" } }

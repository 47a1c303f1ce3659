apiVersion: apps/v1
kind: Deployment
metadata:
  name: explorer
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: explorer }
  template:
    metadata:
      labels: { app.kubernetes.io/component: explorer }
    spec:
      containers:
        - name: exnav
          args: [serve, --worker-url, "worker:50051"]
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { cpu: "4", memory: 6Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: explorer
spec:
  selector: { app.kubernetes.io/component: explorer }
  ports:
    - { name: grpc, port: 50051, targetPort: grpc }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: explorer
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: explorer }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: explorer
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: explorer }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }

# Explorers take calls from this namespace and from those labelled exnav/client=true; workers only from explorers.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: explorer
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: explorer }
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector: { matchLabels: { exnav/client: "true" } }
      ports: [{ port: grpc }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: worker
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: worker }
  ingress:
    - from:
        - podSelector: { matchLabels: { app.kubernetes.io/component: explorer } }
      ports: [{ port: grpc }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: metrics
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: exnav }
  ingress:
    - from:
        - namespaceSelector: { matchLabels: { exnav/metrics: "true" } }
      ports: [{ port: metrics }]

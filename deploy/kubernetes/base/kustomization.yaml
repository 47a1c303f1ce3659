apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: exnav
labels:
  - pairs: { app.kubernetes.io/name: exnav }
    includeSelectors: true
resources: [namespace.yaml, explorer.yaml, worker.yaml, network.yaml]
patches:
  - path: pod.yaml
    target: { kind: Deployment }
configMapGenerator:
  - name: exnav
    literals:
      - EXNAV_LISTEN=0.0.0.0:50051
      - EXNAV_METRICS_LISTEN=0.0.0.0:9090
      - EXNAV_DATA_DIR=/var/lib/exnav/data
      - EXNAV_MODEL_DIR=/var/lib/exnav/models
      - EXNAV_TLS_CERT=/etc/exnav/tls/tls.crt
      - EXNAV_TLS_KEY=/etc/exnav/tls/tls.key
      - EXNAV_TLS_CA=/etc/exnav/tls/ca.crt
      - EXNAV_DRAIN_SECONDS=5
      - TMPDIR=/var/lib/exnav/data
images:
  - { name: exnav, newTag: 0.2.0 }

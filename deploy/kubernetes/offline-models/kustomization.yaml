# For clusters with no internet: workers read their models from the claim exnav-models, filled by `exnav fetch`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: worker, namespace: exnav }
      spec:
        template:
          spec:
            volumes:
              - name: models
                emptyDir: null
                persistentVolumeClaim: { claimName: exnav-models, readOnly: true }

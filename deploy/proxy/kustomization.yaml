apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [proxy.yaml]
configMapGenerator:
  - name: proxy
    files: [nginx.conf, upstreams.conf]

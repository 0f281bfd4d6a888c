# The operator and one team's pipelines, from a Git repository of yours. See docs/argocd.md.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: continuo, namespace: argocd}
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/continuo.git
    targetRevision: main
    path: charts/continuo
    helm:
      valuesObject:
        image: {repository: registry.example.com/continuo/operator}
        workerImage: {repository: registry.example.com/continuo/worker}
        kafka: {bootstrapServers: "kafka.example.com:9092"}
  destination: {server: "https://kubernetes.default.svc", namespace: continuo-system}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop-pipelines, namespace: argocd}
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop/pipelines.git
    targetRevision: main
    path: production
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
    # On a new cluster, the first tries can come before the operator's CRDs.
    retry: {limit: 10}

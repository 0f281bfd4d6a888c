# Generated from the Java types in crds/. To update: ./mvnw -pl crds test -Dregenerate
# {{- if .Values.installCrds }}
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "cdcupgrades.continuo.dev"
  annotations:
    helm.sh/resource-policy: "keep"
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: "continuo.dev"
  names:
    kind: "CdcUpgrade"
    categories:
    - "continuo"
    plural: "cdcupgrades"
    singular: "cdcupgrade"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.source"
      name: "Source"
      priority: 0
      type: "string"
    - jsonPath: ".spec.fence"
      name: "Fence"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Drained\")].status"
      name: "Drained"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Complete\")].status"
      name: "Complete"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "State"
      priority: 0
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: "Message"
      priority: 1
      type: "string"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              drainTimeout:
                default: "5m"
                description: "How long to wait for open transactions and the last\
                  \ changes, in s, m or h. After that the fence is lifted and the\
                  \ upgrade fails. Cannot be changed."
                maxLength: 6
                pattern: "^[1-9][0-9]{0,4}[smh]$"
                type: "string"
              fence:
                description: "Triggers rejects the application's writes to the captured\
                  \ tables until the upgrade ends. None allows them, and a repair\
                  \ follows. Cannot be changed."
                enum:
                - "None"
                - "Triggers"
                type: "string"
              preflightOnly:
                default: false
                description: "Only checks whether the upgrade could begin. It does\
                  \ not stop one that has begun."
                type: "boolean"
              resume:
                default: false
                description: "Set it after Drained, once the server that hosts names\
                  \ has all the data. It is not needed after pg_upgrade."
                type: "boolean"
              source:
                description: "A CdcSource of this namespace. Cannot be changed."
                maxLength: 50
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                type: "string"
            required:
            - "fence"
            - "source"
            type: "object"
            x-kubernetes-validations:
            - message: "only resume and preflightOnly can be changed"
              rule: "self.source == oldSelf.source && self.fence == oldSelf.fence\
                \ && self.drainTimeout == oldSelf.drainTimeout"
          status:
            properties:
              conditions:
                description: "Ready, Reconciling, Stalled, Drained and Complete."
                items:
                  properties:
                    lastTransitionTime:
                      type: "string"
                    message:
                      type: "string"
                    observedGeneration:
                      type: "integer"
                    reason:
                      type: "string"
                    status:
                      type: "string"
                    type:
                      type: "string"
                  type: "object"
                type: "array"
              finishedAt:
                description: "When it ended. From then on the status stays as it is."
                type: "string"
              observedGeneration:
                description: "The generation of the spec that this status describes."
                type: "integer"
              requiredSql:
                description: "Before the upgrade begins, what it needs you to run.\
                  \ After that, the statement that lifts the fence by hand, for an\
                  \ emergency."
                items:
                  type: "string"
                type: "array"
            type: "object"
        type: "object"
        x-kubernetes-validations:
        - message: "spec is required"
          rule: "has(self.spec)"
    served: true
    storage: true
    subresources:
      status: {}
# {{- end }}

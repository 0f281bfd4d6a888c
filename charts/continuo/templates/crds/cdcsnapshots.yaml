# Generated from the Java types in crds/. To update: ./mvnw -pl crds test -Dregenerate
# {{- if .Values.installCrds }}
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "cdcsnapshots.continuo.dev"
  annotations:
    helm.sh/resource-policy: "keep"
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: "continuo.dev"
  names:
    kind: "CdcSnapshot"
    categories:
    - "continuo"
    plural: "cdcsnapshots"
    singular: "cdcsnapshot"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.source"
      name: "Source"
      priority: 0
      type: "string"
    - jsonPath: ".spec.mode"
      name: "Mode"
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
    - jsonPath: ".status.rowsRead"
      name: "Rows"
      priority: 0
      type: "integer"
    - jsonPath: ".status.eventsSent"
      name: "Events"
      priority: 0
      type: "integer"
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
              mode:
                description: "Repair sends the rows that differ from the topics, deletes\
                  \ included, and ends those tables' gaps. Resend sends every row\
                  \ again, and no deletes."
                enum:
                - "Repair"
                - "Resend"
                type: "string"
              source:
                description: "A CdcSource of this namespace."
                maxLength: 50
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                type: "string"
              tables:
                description: "The default is all of the source's."
                items:
                  properties:
                    filter:
                      description: "With Resend, an SQL condition that the rows must\
                        \ meet, or for MongoDB a query in Extended JSON. It runs as\
                        \ the capture role."
                      maxLength: 4096
                      minLength: 1
                      type: "string"
                    name:
                      description: "A table of the source."
                      maxLength: 260
                      pattern: "^(([^.\"*\\s]+|\"([^\"]|\"\")+\")\\.)?([^.\"*\\s]+|\"\
                        ([^\"]|\"\")+\")$"
                      type: "string"
                  required:
                  - "name"
                  type: "object"
                maxItems: 100
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "map"
                x-kubernetes-list-map-keys:
                - "name"
            required:
            - "mode"
            - "source"
            type: "object"
            x-kubernetes-validations:
            - message: "spec cannot be changed: make a CdcSnapshot with another name"
              rule: "self == oldSelf"
            - fieldPath: ".tables"
              message: "a filter needs mode Resend"
              rule: "self.mode == 'Resend' || !has(self.tables) || self.tables.all(table,\
                \ !has(table.filter))"
          status:
            properties:
              conditions:
                description: "Ready, Reconciling, Stalled and Complete."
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
              eventsSent:
                description: "Events sent, without tombstones."
                type: "integer"
              finishedAt:
                description: "When it ended. From then on the status stays as it is."
                type: "string"
              observedGeneration:
                description: "The generation of the spec that this status describes."
                type: "integer"
              requiredSql:
                description: "Statements for you to run in the database."
                items:
                  type: "string"
                type: "array"
              rowsRead:
                description: "Rows read from the database."
                type: "integer"
              tables:
                description: "Up to 100 tables, those with the most differences first."
                items:
                  properties:
                    changed:
                      description: "Rows with other values."
                      type: "integer"
                    extra:
                      description: "Rows that only the copy had."
                      type: "integer"
                    mended:
                      description: "Events sent, or rows written and deleted."
                      type: "integer"
                    missing:
                      description: "Rows that the copy lacked."
                      type: "integer"
                    name:
                      description: "The table."
                      type: "string"
                    rowsRead:
                      description: "Rows of the original."
                      type: "integer"
                    samples:
                      description: "Keys of differing rows, for a verification. All\
                        \ tables together show at most 200."
                      items:
                        properties:
                          difference:
                            description: "Missing, Extra or Changed."
                            type: "string"
                          key:
                            description: "As in the events, cut to 200 characters."
                            type: "string"
                        type: "object"
                      type: "array"
                  type: "object"
                type: "array"
              warnings:
                description: "Things to know, such as a filter that scans a large\
                  \ table."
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

# Generated from the Java types in crds/. To update: ./mvnw -pl crds test -Dregenerate
# {{- if .Values.installCrds }}
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "cdcverifications.continuo.dev"
  annotations:
    helm.sh/resource-policy: "keep"
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: "continuo.dev"
  names:
    kind: "CdcVerification"
    categories:
    - "continuo"
    plural: "cdcverifications"
    singular: "cdcverification"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.source.name"
      name: "Source"
      priority: 0
      type: "string"
    - jsonPath: ".spec.sink"
      name: "Sink"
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
    - jsonPath: ".status.differences"
      name: "Differences"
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
              mend:
                default: false
                description: "Also removes the differences, from the topics and from\
                  \ the destination."
                type: "boolean"
              sampleKeys:
                default: 10
                description: "How many keys of differing rows the status shows for\
                  \ each table."
                maximum: 100.0
                minimum: 0.0
                type: "integer"
              sink:
                description: "A CdcSink of this namespace. Its source is verified\
                  \ first, and then the topics are compared with the destination."
                maxLength: 50
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                type: "string"
              source:
                description: "A CdcSource of this namespace, whose tables are compared\
                  \ with their topics. Set this or sink."
                maxLength: 50
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                type: "string"
            type: "object"
            x-kubernetes-validations:
            - message: "set exactly one of source and sink"
              rule: "has(self.source) != has(self.sink)"
            - message: "spec cannot be changed: make a CdcVerification with another\
                \ name"
              rule: "self == oldSelf"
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
              differences:
                description: "Rows that differed, in both halves together, whether\
                  \ mended or not."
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
              sink:
                description: "The second half: the destination against the topics."
                properties:
                  differences:
                    description: "Rows that differed."
                    type: "integer"
                  finishedAt:
                    description: "When this half ended."
                    type: "string"
                  mended:
                    description: "Events sent, or rows written and deleted, to mend\
                      \ them."
                    type: "integer"
                  message:
                    description: "The same in words."
                    type: "string"
                  name:
                    description: "The resource whose worker compares."
                    type: "string"
                  reason:
                    description: "This half's state, and in the end its result."
                    type: "string"
                  rowsRead:
                    description: "Rows compared."
                    type: "integer"
                  tables:
                    description: "Up to 100 tables, those with the most differences\
                      \ first."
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
                          description: "Keys of differing rows, for a verification.\
                            \ All tables together show at most 200."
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
                    description: "What could not be checked, and why."
                    items:
                      type: "string"
                    type: "array"
                type: "object"
              source:
                description: "The first half: the topics against the database."
                properties:
                  differences:
                    description: "Rows that differed."
                    type: "integer"
                  finishedAt:
                    description: "When this half ended."
                    type: "string"
                  mended:
                    description: "Events sent, or rows written and deleted, to mend\
                      \ them."
                    type: "integer"
                  message:
                    description: "The same in words."
                    type: "string"
                  name:
                    description: "The resource whose worker compares."
                    type: "string"
                  reason:
                    description: "This half's state, and in the end its result."
                    type: "string"
                  rowsRead:
                    description: "Rows compared."
                    type: "integer"
                  tables:
                    description: "Up to 100 tables, those with the most differences\
                      \ first."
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
                          description: "Keys of differing rows, for a verification.\
                            \ All tables together show at most 200."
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
                    description: "What could not be checked, and why."
                    items:
                      type: "string"
                    type: "array"
                type: "object"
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

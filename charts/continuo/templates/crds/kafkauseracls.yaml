# Generated from the Java types in crds/. To update: ./mvnw -pl crds test -Dregenerate
# {{- if .Values.installCrds }}
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "kafkauseracls.continuo.dev"
  annotations:
    helm.sh/resource-policy: "keep"
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: "continuo.dev"
  names:
    kind: "KafkaUserAcl"
    categories:
    - "continuo"
    plural: "kafkauseracls"
    singular: "kafkauseracl"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "State"
      priority: 0
      type: "string"
    - jsonPath: ".status.principal"
      name: "Principal"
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
              acls:
                description: "Further grants and denials."
                items:
                  properties:
                    host:
                      description: "The client's IP address as the brokers see it.\
                        \ The default is any."
                      maxLength: 45
                      pattern: "^(\\*|((25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\\
                        .){3}(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])|[0-9a-fA-F]*:[0-9a-fA-F:.]+)$"
                      type: "string"
                    name:
                      description: "It must start with `<namespace>.`, unless Helm's\
                        \ tenants allows more."
                      maxLength: 249
                      pattern: "^\\S+$"
                      type: "string"
                    operations:
                      description: "For a Topic: All, Read, Write, Create, Delete,\
                        \ Alter, AlterConfigs, Describe, DescribeConfigs. For a Group:\
                        \ All, Read, Delete, Describe. For a TransactionalId: All,\
                        \ Write, Describe."
                      items:
                        enum:
                        - "All"
                        - "Alter"
                        - "AlterConfigs"
                        - "Create"
                        - "Delete"
                        - "Describe"
                        - "DescribeConfigs"
                        - "Read"
                        - "Write"
                        type: "string"
                      maxItems: 9
                      minItems: 1
                      type: "array"
                    patternType:
                      default: "Literal"
                      description: "Prefixed covers every name that starts with this\
                        \ one."
                      enum:
                      - "Literal"
                      - "Prefixed"
                      type: "string"
                    permission:
                      default: "Allow"
                      description: "A denial wins over any grant."
                      enum:
                      - "Allow"
                      - "Deny"
                      type: "string"
                    resource:
                      description: "The kind of name."
                      enum:
                      - "Group"
                      - "Topic"
                      - "TransactionalId"
                      type: "string"
                  required:
                  - "name"
                  - "operations"
                  - "resource"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "a Group has the operations All, Read, Delete and Describe"
                    rule: "self.resource != 'Group' || self.operations.all(o, o in\
                      \ ['All', 'Read', 'Delete', 'Describe'])"
                  - message: "a TransactionalId has the operations All, Write and\
                      \ Describe"
                    rule: "self.resource != 'TransactionalId' || self.operations.all(o,\
                      \ o in ['All', 'Write', 'Describe'])"
                  - message: "Kafka takes * as a wildcard only where it is the whole\
                      \ name: use patternType Prefixed, without the *"
                    rule: "!self.name.contains('*') || self.name == '*' && self.patternType\
                      \ == 'Literal'"
                maxItems: 200
                type: "array"
              authentication:
                default: {}
                description: "Who the user is."
                properties:
                  passwordKey:
                    default: "password"
                    description: "The key to read in passwordSecret."
                    maxLength: 253
                    pattern: "^[A-Za-z0-9._-]+$"
                    type: "string"
                  passwordSecret:
                    description: "A Secret of this namespace that holds the password.\
                      \ The default is a random one."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  principal:
                    description: "With External: `User:<namespace>.…`, `User:CN=<namespace>.…\
                      `, or one that Helm's tenants allows. `User:` may be left out.\
                      \ Cannot be changed."
                    maxLength: 500
                    pattern: "^[^\\s*]([^\\r\\n*]*[^\\s*])?$"
                    type: "string"
                  rotateEvery:
                    description: "How often the random password is replaced, in m,\
                      \ h or d. The default is never."
                    pattern: "^[1-9][0-9]{0,4}[mhd]$"
                    type: "string"
                  type:
                    default: "ScramSha512"
                    description: "ScramSha512 makes the user `continuo.<namespace>.<name>`.\
                      \ External grants to a principal that you manage. Cannot be\
                      \ changed."
                    enum:
                    - "External"
                    - "ScramSha512"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - message: "principal is required with type External, and allowed\
                    \ only there"
                  rule: "has(self.principal) == (has(self.type) && self.type == 'External')"
                - message: "type and principal cannot be changed: make another KafkaUserAcl"
                  rule: "has(self.principal) == has(oldSelf.principal) && (!has(self.principal)\
                    \ || self.principal == oldSelf.principal)"
                - message: "set at most one of principal, passwordSecret and rotateEvery"
                  rule: "[has(self.principal), has(self.passwordSecret), has(self.rotateEvery)].filter(x,\
                    \ x).size() <= 1"
              quotas:
                description: "Limits on the user, for each broker."
                properties:
                  consumerByteRate:
                    description: "Bytes read each second."
                    maximum: 1.0E12
                    minimum: 1.0
                    type: "integer"
                  controllerMutationRate:
                    description: "Partitions made or deleted each second."
                    maximum: 1000000.0
                    minimum: 1.0
                    type: "integer"
                  producerByteRate:
                    description: "Bytes written each second."
                    maximum: 1.0E12
                    minimum: 1.0
                    type: "integer"
                  requestPercentage:
                    description: "Time in the broker's threads, in percent of one\
                      \ thread."
                    maximum: 100000.0
                    minimum: 1.0
                    type: "integer"
                type: "object"
              readSources:
                description: "CdcSources, each as name or namespace/name. The user\
                  \ may read their table and schema topics, in groups that start with\
                  \ `<namespace>.<name>` of this resource."
                items:
                  maxLength: 114
                  pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                  type: "string"
                maxItems: 50
                type: "array"
            type: "object"
          status:
            properties:
              conditions:
                description: "Ready, Reconciling and Stalled."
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
              observedGeneration:
                description: "The generation of the spec that this status describes."
                type: "integer"
              passwordSetAt:
                description: "When the password was last changed."
                type: "string"
              principal:
                description: "The principal, once it is this resource's."
                type: "string"
              requiredAcls:
                description: "What to grant the principal, where the operator does\
                  \ not."
                items:
                  type: "string"
                type: "array"
              warnings:
                description: "Things to know, such as ACLs of the principal that others\
                  \ made."
                items:
                  type: "string"
                type: "array"
            type: "object"
        type: "object"
        x-kubernetes-validations:
        - message: "metadata.name must have at most 63 characters"
          rule: "size(self.metadata.name) <= 63"
        - message: "spec is required"
          rule: "has(self.spec)"
    served: true
    storage: true
    subresources:
      status: {}
# {{- end }}

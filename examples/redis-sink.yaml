# Keeps a hash for each of the quick start's rows, such as order:7, and sends the customers' changes to a stream.
apiVersion: continuo.dev/v1alpha1
kind: CdcSink
metadata:
  name: cache
spec:
  source: shop
  redis:
    hosts: [cache.databases]
    credentialsSecret: cache-db
    type: Hash
    overrides:
      - {table: public.orders, key: "order:${id}"}
      - {table: public.customers, type: Stream, key: customer-changes}

# Takes over a stopped Debezium connector. Helm's tenants must allow this namespace the prefix "legacy.".
apiVersion: continuo.dev/v1alpha1
kind: CdcSource
metadata: {name: adopted}
spec:
  postgres:
    hosts: [shop-db.databases]
    database: shop
    credentialsSecret: shop-db
    reader: Debezium
    slot: debezium
    publication: {name: dbz_publication}
  format: JsonWithSchema
  topics: {prefix: legacy}
  tables: [{name: public.orders}]
  deletionPolicy: {slot: Retain}   # while you may want to go back
  adopt:
    offsets: |
      {"offsets": [{
        "partition": {"server": "legacy"},
        "offset": {"lsn": 26876520, "lsn_proc": 26876520, "lsn_commit": 26876400,
                   "txId": 771, "messageType": "UPDATE", "ts_usec": 1767225600000000}
      }]}

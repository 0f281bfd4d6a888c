# Sends each change to an AMQP 1.0 broker. A message can repeat, so consumers drop the message ids that they know.
apiVersion: continuo.dev/v1alpha1
kind: CdcSink
metadata: {name: events}
spec:
  source: shop
  amqp:
    hosts: [broker-a.messaging, broker-b.messaging]
    credentialsSecret: broker
    tls: {mode: verify-full, caSecret: broker-ca}
    address: "shop.{table}"
    addresses: {public.orders: "shop.orders.{operation}"}
    maxMessageSize: 9Mi
  onBadRecord: DeadLetter

"""The service's own use of Kafka. Its reader is the library's, in `pin_identity_consumer.kafka`."""

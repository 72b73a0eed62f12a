"""Clients of other systems: chessboard, Kafka and Secrets Manager."""

"""The HTTP edge: API Gateway's events in, replies and problems out."""

"""Requests, reviews and notices. They build on the services, which know nothing of them."""

"""What the handlers share: settings, connections, tokens and the HTTP edge."""

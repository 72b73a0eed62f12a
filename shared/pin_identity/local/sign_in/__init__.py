"""The local stack's stand-in for a company's sign-in, where one picks a person with no password.

It is under `local`, which no deployment's image has. Start at `provider`.
"""

# The provider's issuer is the stack's address with this path.
PATH = "/local-sign-in"
CLIENT_ID = "pin-identity-console"

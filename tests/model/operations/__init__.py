"""What can happen to a company, as plainly as it can be said.

Each operation changes the model and notes what it did, or raises `Refused`. A parameter's name says
what it is, so that a value can be drawn for it, and the driver can put that into a request.
"""

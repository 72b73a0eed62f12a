"""Reviews of access: `opening` fixes the items, `deciding` answers them, and `closing` acts.

A review's lock comes before the company's. Decisions and the close take it, so each decision
either is seen by the close or is refused.
"""

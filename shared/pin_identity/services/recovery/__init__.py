"""`recover`: the way out of a rewound database. It only takes away.

Its steps are each one invocation or several, and any of them can be repeated. `survey` compares the
marks, `findings` stores the snapshots that the database has lost, `mending` takes away again what
they show to have been taken, with `plans` and `teams`, and `ending` reports and opens the service.
"""

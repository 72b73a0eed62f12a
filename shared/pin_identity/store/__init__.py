"""All SQL, and the migrations. Nothing here commits: a use case owns its transaction."""

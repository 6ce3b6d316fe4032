"""The constraints. Each `Constraint` in a module here enters the table, in order of file."""

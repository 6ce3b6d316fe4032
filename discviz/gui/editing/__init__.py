"""Annotating by mouse and keyboard: the cursor, the commands, the inspector and the checks."""

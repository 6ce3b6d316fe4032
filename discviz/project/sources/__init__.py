"""Reading layers from files, and bringing them up to date when those change.

A *version* is what some files hold at one time, and their *stamp* tells cheaply whether they have
changed. A layer *follows* its files if it is read again, unasked, when they change. An *update* is
what changed or further files make of a project, and its *recipient* is the layer that gets the new
dialogues.

`refreshing` decides when to update. `updating` works out what a new version does to the text and to
all layers, and `adding` what further files do. Both use `rereading`, which handles one layer.
"""

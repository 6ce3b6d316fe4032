"""From a picture to shapes, in either view and without Qt; and figures made of those shapes."""

"""The panel of sliders and scores, and the choice of model."""

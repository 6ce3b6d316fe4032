"""A pretrained text encoder, fine-tuned to score pairs. It needs the `neural` extra."""

NEURAL = "neural"
"""The shipped model that has an encoder."""
SUFFIX = ".safetensors"
EPOCHS = 3


def is_neural(model: str) -> bool:
    """Whether a model's name or file is that of one with an encoder."""
    return model == NEURAL or model.lower().endswith(SUFFIX)

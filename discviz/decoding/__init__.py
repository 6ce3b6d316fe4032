"""Decoders: from local scores to a graph, with what is known of its optimality.

*Settings* name a decoder and its *constraints*, and each constraint asks for some *effects*. A
*batch* is the scores of one dialogue or many as one table. From it come the *candidates*, the
links that a decoder may choose among. The *owner* of a link is the number of its dialogue. A *rule*
is a constraint that a user makes from a pattern, and a *pin* forces or forbids one link. Settings
and pins *clash* if no graph meets them all. To *lift* a constraint is to switch it off. A link is
*demoted* if the right frontier makes it give up a coordinating label for its *fallback*.
"""

from discviz.decoding.corpus import CorpusDecoder, decode_many
from discviz.decoding.dialogue import decode, lifted_notes, predict

__all__ = ["CorpusDecoder", "decode", "decode_many", "lifted_notes", "predict"]

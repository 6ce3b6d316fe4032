"""Glozz: a text (`.ac`) and its stand-off annotation (`.aa`), alone or in STAC's layout.

A *document* is one text with its *annotations*: *units* (spans, such as EDUs, turns and dialogues),
*relations*, and *schemas* (CDUs). STAC keeps a document as `GAME/STAGE/LAYER/NAME.aa`. The *stage*
`discourse` has the links, `units` has the dialogue acts, and `unannotated` has neither. A unit's
*counterpart* is the one with its id in another stage. An annotation *model* (`.aam`) lists the
types that Glozz offers.

Writing *patches* the XML that was read, so that all else stays as it was. A dialogue from another
format is first *composed* into a text and its turns, which are then patched in the same way.
"""

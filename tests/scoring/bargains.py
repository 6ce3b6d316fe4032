"""Made-up games whose structure follows from their words, so that a model can learn it."""

import random
from string import ascii_lowercase

from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import ACT, Cdu, Dialogue, Edu, Relation
from tests.notation import STAC

GOODS = ("wood", "clay", "ore", "sheep", "wheat")
REFUSALS = ("not a scrap here", "nope", "none of that left")


def bargain(chance, game, number):
    """A call for goods, perhaps a CDU with its terms; all players' answers; one reaction."""
    asker, *others = chance.sample(["ana", "bruno", "chiara", "dmitri"], chance.randint(3, 4))
    lines, links, cdus = [], [], []

    def say(speaker, text, act):
        noise = "".join(chance.choices(ascii_lowercase, k=7))
        lines.append(Edu(f"e{len(lines)}", speaker, f"{noise} {text}", context=((ACT, act),)))
        return lines[-1].id

    call = say(asker, f"is anyone parting with {chance.choice(GOODS)}?", "Offer")
    if chance.random() < 0.5:
        terms = say(asker, f"i pay in {chance.choice(GOODS)}", "Offer")
        links.append((call, terms, "Elaboration"))
        cdus.append(Cdu("call", (call, terms)))
        call = "call"
    answers = []
    for speaker in others:
        answers.append(say(speaker, chance.choice(REFUSALS), "Refusal"))
        links.append((call, answers[-1], "Question-answer_pair"))
        if chance.random() < 0.3:
            links.append(
                (answers[-1], say(speaker, "because of the thief", "Other"), "Explanation")
            )
    reaction = say(asker, "ok, another time", "Other")
    links += [(answer, reaction, "Acknowledgement") for answer in answers]
    relations = tuple(Relation(f"r{k}", *link) for k, link in enumerate(links))
    return Dialogue(f"{game}_{number}", tuple(lines), tuple(cdus), relations, game=game)


def bargains(games=6, each=8, seed=0):
    chance = random.Random(seed)
    dialogues = (bargain(chance, f"s{seed}g{g}", k) for g in range(games) for k in range(each))
    return Corpus(tuple(dialogues), STAC, "bargains")

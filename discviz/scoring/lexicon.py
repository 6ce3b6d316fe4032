"""Word classes that cue discourse relations in English chat, and a few French markers."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RESOURCES = {
    "wood": _words("wood woods lumber timber"),
    "sheep": _words("sheep sheeps sheepies wool"),
    "wheat": _words("wheat wheats grain corn"),
    "clay": _words("clay clays brick bricks"),
    "ore": _words("ore ores rock rocks stone"),
}

ANYWHERE = {
    "a resource": frozenset().union(*RESOURCES.values()),
    "a verb of exchange": _words(
        "give giving gives trade trading swap exchange offer offering sell selling buy spare "
        "return take"
    ),
    "a verb of wanting": _words("want wants wanna need needs needed looking after interested like"),
    "a verb of having": _words("have has got had i've haven't havent"),
    "'for'": _words("for"),
    "a number": _words("<number> one two three four"),
    "'anyone'": _words("anyone anybody any1 someone somebody nobody noone everyone guys anyones"),
    "'any'": _words("any some anything something"),
    "'else'": _words("else other another instead more otherwise"),
    "first person": _words("i i'm im i'll i've ive i'd me my mine"),
    "second person": _words("you u your you're you'll you've ya ur yours you'd"),
    "third person": _words("he she his her him they them he's she's their"),
    "'we'": _words("we us our we're let's lets we'll"),
    "an anaphor": _words("it that this it's that's thats its those these there"),
    "a refusal": _words("no nope nah none nay na naw noo afraid sadly alas unfortunately nothing"),
    "a negation": _words(
        "not don't dont can't cant cannot won't wont haven't havent didn't didnt doesn't doesnt "
        "isn't isnt never wouldn't ne n pas jamais"
    ),
    "an agreement": _words("yes yeah yep yup yea ya aye sure indeed yeh deal agreed true"),
    "'ok'": _words("ok okay k kk oki okey alright right fine fair done"),
    "praise": _words("cool good great nice awesome excellent perfect sweet yay congrats lovely"),
    "an apology": _words("sorry sry soz apologies"),
    "thanks": _words("thanks thank thx ty cheers ta thanx"),
    "reassurance": _words("worries np problem prob nevermind nvm welcome anyway"),
    "a greeting": _words("hi hello hey bye hiya evening night goodbye gg"),
    "an interjection": _words("oh ah ahh ooh hmm hm um erm uh wow aw aww ugh argh meh huh eh"),
    "dismay": _words("damn dammit darn ouch shame bad boo sigh pity grr sucks"),
    "a repair": _words("mean meant oops wait actually whoops wrong rather *"),
    "laughter": _words("<laugh>"),
    "a smiley": _words("<smile> <wink>"),
    "a frown": _words("<frown>"),
    "a modal": _words("can could would will i'll i'd might may should must shall"),
    "a hedge": _words("maybe perhaps probably think guess suppose seems hope"),
    "a past tense": _words("was were did had didn't used been gave took stole thought said"),
    "a time": _words("now next later yet still again soon already moment time turn just first"),
    "a game term": _words(
        "robber roll rolled dice road roads settlement city build port bank card cards points "
        "soldier army game win rob steal resources"
    ),
    "a question word": _words("what which who how why where when what's whats who's wat wot"),
    "'too'": _words("too also either neither same nor likewise ditto aussi également"),
    "'but'": _words("but though although however tho mais cependant pourtant toutefois"),
    "'if'": _words("if unless si"),
    "'or'": _words("or ou"),
    "'then'": _words("then puis ensuite"),
    "a question mark": _words("?"),
    "an exclamation mark": _words("!"),
    "a comma": _words(","),
}

OPENING = {
    "a question word": ANYWHERE["a question word"],
    "an auxiliary": _words(
        "do does did can could would will is are have has shall should want wanna any anyone "
        "anybody"
    ),
    "'and'": _words("and plus & et"),
    "'but'": ANYWHERE["'but'"],
    "'or'": ANYWHERE["'or'"],
    "'so'": _words("so then thus hence donc ainsi alors"),
    "'because'": _words("because cause cos coz cuz since as car parce puisque"),
    "'if'": _words("if unless when once until si quand lorsque"),
    "a preposition": _words("for to in with at on of from pour afin en dans à avec après depuis"),
    "a relative pronoun": _words("which who that qui que qu dont où"),
    "a bracket": _words("("),
    "'well'": _words("well"),
    "'I'": _words("i i'm im i'll i've i'd"),
    "a refusal": ANYWHERE["a refusal"] | {"not"},
    "an agreement": ANYWHERE["an agreement"],
    "'ok'": ANYWHERE["'ok'"],
}

CLOSING = {
    "a question mark": _words("?"),
    "a comma": _words(", ;"),
    "a full stop": _words("."),
    "dots": _words(".."),
    "a colon": _words(":"),
}

SUBJECTS = {
    **dict.fromkeys(_words("i i'm im i'll i've ive i'd"), "i"),
    **dict.fromkeys(_words("you u you're you'll you've you'd"), "you"),
    **dict.fromkeys(_words("we we're we'll we've"), "we"),
    **dict.fromkeys(_words("he she they he's she's they're"), "they"),
    **dict.fromkeys(_words("it it's its that that's thats this there there's"), "it"),
    **dict.fromkeys(ANYWHERE["'anyone'"], "anyone"),
}

FUNCTION_WORDS = _words(
    "a an the to of in on at is are be am do does and or for with so as up out all by get go "
    "le la les l un une des du de d et à en est"
).union(
    *(
        ANYWHERE[name]
        for name in ("first person", "second person", "an anaphor", "'any'", "a verb of having")
    )
)

KNOWN = FUNCTION_WORDS.union(*ANYWHERE.values(), *OPENING.values())
"""Words that are never taken for a short form of a player's name."""

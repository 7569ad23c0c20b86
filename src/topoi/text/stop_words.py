"""Words that say nothing about a subject."""

from functools import cache

# Retrieval lists stop at the commonest function words. These remaining ones, and verbs too general
# to have a subject, would otherwise head most topics.
_MORE_ENGLISH = """
    cannot could may might must ought shall would can't could've would've he'd he'll i'd i'll i'm i've
    it'd it'll she'd she'll they'd they'll they're they've we'd we'll we're we've ain't
    cant didnt doesnt dont im isnt ive thats wasnt wont
    another anybody anyone anything anywhere either else every everybody everyone everything everywhere
    neither nobody none nothing nowhere one ones others several somebody someone something somewhere us
    whatever whenever wherever whichever whoever whose
    across along among amongst around behind beside besides beyond despite except like near onto per
    since throughout toward towards unless unlike upon via within without
    although hence however moreover furthermore nevertheless otherwise therefore though thus whereas
    whereby whether yet
    actually almost already also always anyway away certainly enough especially even ever far indeed
    instead later least less lot lots many maybe merely mostly much never often perhaps please pretty
    probably quite rather really simply sometimes somewhat soon still together usually well yes
    two three four five six seven eight nine ten first
    e.g. i.e. eg ie et al etc mr mrs ms
    become became becomes come came comes coming done get gets getting got give gave given gives giving
    go goes going gone went know knew known knows let make made makes making put say said saying says
    see seen seem seemed seems take taken takes taking took tell told think thinks thing things
    try tried trying use used uses using want wanted wants way
"""


@cache
def stop_words_of(language: str) -> frozenset[str]:
    from bm25s import stopwords  # Slow to import, and a saved recipe carries its own list.

    return frozenset([*stopwords.STOPWORDS_EN_PLUS, *_MORE_ENGLISH.split()])

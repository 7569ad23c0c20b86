"""Words that praise or complain without saying of what, such as "love" and "terrible".

One that also names a quality, as "friendly" and "slow" do, is part of a subject and is not listed.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from topoi.text.negation import negators

PRAISE = 1
COMPLAINT = -1

# For each language, its words of praise and then those of complaint.
_WORDS = {
    "en": (
        "absolutely amazing amazingly awesome best better brilliant brilliantly cool delighted enjoy enjoyable enjoyed "
        "enjoying enjoys excellent exceptional fab fabulous fantastic fine fun glad good great happy highly impressed "
        "impressive incredible liked likes love loved lovely loves loving nice nicely ok okay outstanding perfect "
        "perfectly pleased recommend recommended satisfactory satisfied superb terrific thank thanks thankyou "
        "wonderful wonderfully works wow",
        "appalling awful bad badly complaint complaints disappointed disappointing disappointment dislike "
        "dissatisfied dreadful hate hated horrible lousy mediocre rubbish sucks terrible unhappy worse worst",
    ),
    "de": (
        "ausgezeichnet begeistert bestens danke empfehlen empfehlenswert gut gute guten guter gutes hervorragend "
        "klasse perfekt prima super toll tolle toller tolles top wunderbar zufrieden",
        "enttäuschend enttäuscht furchtbar schlecht schlechte schlechter schlechtes schrecklich unzufrieden",
    ),
    "es": (
        "bien buen buena buenas bueno buenos contenta contento encanta encantó estupendo excelente fantástico genial "
        "gracias gusta gustó increíble maravilloso perfecta perfecto recomendable recomiendo satisfecho",
        "decepcionado decepcionante fatal horrible mal mala malo peor pésima pésimo terrible",
    ),
    "fr": (
        "adore bien bon bonne content contente excellent excellente génial merci parfait parfaite ravi ravie "
        "recommande satisfait satisfaite super top",
        "déçu déçue décevant horrible mauvais mauvaise nul pire",
    ),
    "it": (
        "bene buona buono consigliato eccellente fantastico grazie ottima ottimo perfetta perfetto soddisfatto",
        "deludente delusa deluso orribile pessima pessimo",
    ),
    "nl": (
        "aanrader bedankt blij fantastisch fijn geweldig goed goede perfect prima super tevreden top uitstekend",
        "ontevreden slecht slechte teleurgesteld verschrikkelijk waardeloos",
    ),
    "pt": (
        "adorei amei bem boa bom excelente gostei maravilhoso obrigada obrigado perfeito recomendo ótima ótimo",
        "decepcionado horrível pior péssima péssimo ruim",
    ),
    "zh": ("不错 喜欢 好 好评 完美 很好 很棒 挺好 满意 谢谢 赞 非常好", "不好 不满 失望 太差 差 差评 很差 糟糕"),
}
_PRAISE_IF_NEGATED = ("better", "thank")  # "Could not be better", "cannot thank you enough".


def polarities(vocabulary: Sequence[str], languages: Sequence[str]) -> np.ndarray:
    """For each word or phrase: PRAISE, COMPLAINT or 0. A negation, as in "not happy", turns one into the other."""
    listed = {word: polarity for language in languages for word, polarity in _listed(language).items()}
    negations = {word for language in languages for word in negators(language)}

    def of_phrase(phrase: str) -> int:
        first, *others = phrase.split(" ")
        if not all(word in listed for word in others):  # "Great Lakes" has a subject.
            return 0
        polarity = listed[others[-1]]
        if first in negations:
            return PRAISE if others[-1] in _PRAISE_IF_NEGATED else -polarity
        return polarity if first in listed else 0

    return np.array([of_phrase(word) if " " in word else listed.get(word, 0) for word in vocabulary], np.int8)


@cache
def _listed(language: str) -> dict[str, int]:
    praise, complaint = _WORDS.get(language, ("", ""))
    return dict.fromkeys(praise.split(), PRAISE) | dict.fromkeys(complaint.split(), COMPLAINT)

"""Seeded, varied sentences, as many as a benchmark wants."""

import random
from collections.abc import Iterator
from itertools import accumulate

TOPICS = """invoice cache deploy schema token queue cart refund login report backup index
router sensor ledger upload search billing mailer session garden violin harbour recipe
glacier museum bicycle orchard theatre compass kitten comet bridge market winter school"""
VERBS = """delays breaks replaces protects slows rebuilds follows hides doubles checks
resets feeds blocks copies explains improves records ignores measures unlocks"""
QUALITIES = """nightly legacy shared remote empty signed broken public weekly hidden
fragile ancient quiet costly urgent foreign spare bright narrow frozen"""


def sentences(seed: int, rare_words: int = 0) -> Iterator[str]:
    """Each has a common frame, then `rare_words` words of a Zipf-distributed vocabulary."""
    chance = random.Random(seed)
    topics, verbs, qualities = TOPICS.split(), VERBS.split(), QUALITIES.split()
    vocabulary = [f"term{number}x" for number in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    while True:
        subject, target, place = chance.sample(topics, 3)
        one, other = chance.sample(qualities, 2)
        frame = f"The {one} {subject} {chance.choice(verbs)} the {other} {target} near the {place}."
        yield " ".join(
            [frame, *chance.choices(vocabulary, cum_weights=weights, k=rare_words)]
        )

"""More examples from few: copies in which each mention is swapped for another of its kind."""

from collections import defaultdict
from random import Random

from crsklearn.spans._examples import Examples, LabelledSequence

#: On more tokens than this, the copies gain next to nothing.
_FEW_TOKENS, _N_COPIES = 20_000, 2


def with_swaps(examples: Examples, seed: int) -> Examples:
    """Sequences with nested spans are copied as they are, like those without any."""
    if sum(len(each.words) for each in examples) > _FEW_TOKENS:
        return examples
    mentions, random = defaultdict(list), Random(seed)
    for each in examples:
        for start, end, kind in each.innermost:
            mentions[kind].append(each.words[start:end])

    def swapped(example: LabelledSequence) -> LabelledSequence:
        words, spans, done = list[str](), [], 0
        for start, end, kind in example.innermost:
            words += example.words[done:start]
            mention, done = random.choice(mentions[kind]), end
            spans.append((len(words), len(words) + len(mention), kind))
            words += mention
        return example._replace(words=words + example.words[done:], layers=[spans])

    copies = (swapped(each) if len(each.layers) == 1 else each for each in [*examples] * _N_COPIES)
    return [*examples, *copies]

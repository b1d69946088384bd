"""Four more ways to tag a sequence, each a short program.

They follow sections 5.2.3 and 5.3.4 of Francis Maes, "Choose-Reward Algorithms: Learning the
Inference Procedure". Each function here builds an estimator from the labels and the context, which
is how many labels a decision sees on each side. A token is a dict, a list of names or an array.

Compare them with `python -m examples.reproductions.tagger_variants`, from the repository's root.
That needs the editable install of docs/development.md.
"""

from .relabelling import relabelling_tagger
from .stacking import stacking_tagger
from .two_step import two_step_tagger
from .voting import voting_tagger

__all__ = ["relabelling_tagger", "stacking_tagger", "two_step_tagger", "voting_tagger"]

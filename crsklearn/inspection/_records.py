"""What a trace holds of each decision."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Candidate:
    """An action that a decision could take.

    Attributes
    ----------
    action : object
        A label, one of a program's choices, a search's node, or a move in words.
    score : float
        The higher, the better.
    features : dict of str to float, or None
        What each feature adds to the score, the greatest in size first. They add up to it. None
        under `Searn`, whose classifiers need not be linear.
    place : str or None
        Where it stands, if the decision is among the texts of a document.

    Examples
    --------
    >>> from crsklearn.inspection import Candidate
    >>> candidate = Candidate("verb", 1.5, {"word:bark": 2.0, "<bias>": -0.5})
    >>> sum(candidate.features.values()) == candidate.score
    True
    """

    action: Any
    score: float
    features: dict[str, float] | None
    place: str | None = None


@dataclass(frozen=True)
class Decision:
    """One step of a trace.

    Attributes
    ----------
    subject : str
        What it is about, such as a word.
    chosen : Candidate
        The one that was taken. Under a beam, a rival may have a higher score.
    rivals : list of Candidate
        The best of the others that were allowed, by falling score.

    Examples
    --------
    >>> from crsklearn.inspection import Candidate, Decision
    >>> verb = Candidate("verb", 1.5, {"word:bark": 2.0, "<bias>": -0.5})
    >>> noun = Candidate("noun", 0.25, {"<bias>": 0.25})
    >>> Decision("bark", verb, [noun]).reasons()
    {'word:bark': 2.0, '<bias>': -0.75}
    """

    subject: str
    chosen: Candidate
    rivals: list[Candidate]

    def reasons(self, rival: Candidate | None = None) -> dict[str, float]:
        """Tell what each feature adds to the chosen candidate's lead over a rival.

        Parameters
        ----------
        rival : Candidate, default=None
            By default the best. If there is none, the lead is the score itself.

        Returns
        -------
        dict of str to float
            The greatest in size first. It is empty under `Searn`.
        """
        rival = rival or next(iter(self.rivals), None)
        leads = dict(self.chosen.features or {})
        for name, amount in ((rival and rival.features) or {}).items():
            leads[name] = leads.get(name, 0) - amount
        return by_size(leads)


def explain_lower_score(decision: Decision) -> str:
    """Only a beam passes over a better candidate."""
    if not decision.rivals or (gap := decision.rivals[0].score - decision.chosen.score) < 0.005:
        return ""
    return f"A rival scores {gap:.2f} more here, but the beam's paths through it fell behind later."


def by_size(amounts: dict[str, float]) -> dict[str, float]:
    ranked = sorted(amounts.items(), key=lambda item: -abs(item[1]))
    return {name: amount for name, amount in ranked if amount}

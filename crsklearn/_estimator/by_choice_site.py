"""A dict of learners as a parameter, with keys such as ``learner__SITE__loss``."""

from collections.abc import Mapping
from typing import Any, Self

from sklearn.base import clone

from crsklearn._estimator.base import EngineEstimator
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.training import M
from crsklearn.learners._gradient import ByChoiceSite


class ChoiceSiteEstimator(EngineEstimator[M]):
    """An estimator whose `learner` may be a dict with one for each site."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Get the parameters, with those of each site's learner under ``learner__SITE``."""
        params = super().get_params(deep=deep)
        if deep and isinstance(self.learner, Mapping):
            for site, learner in self._with_defaults(self.learner).items():
                params[f"learner__{site}"] = self.learner[site]
                if isinstance(learner, Learner):
                    for name, value in learner.get_params().items():
                        params[f"learner__{site}__{name}"] = value
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. ``learner__SITE`` is a site's learner; the unnamed site is ``None``."""
        learners = params.get("learner", self.learner)
        keys = [key for key in params if key.startswith("learner__")]
        if keys and isinstance(learners, Mapping):
            # Copies, since the caller may share the dict, and sites may share a learner.
            params["learner"] = learners = dict(learners)
            for key in sorted(keys, key=len):  # a learner comes before its parameters
                site, name = _split_key(key, learners)
                value = params.pop(key)
                if name:
                    value = clone(self._with_defaults(learners)[site]).set_params(**{name: value})
                learners[site] = value
        return super().set_params(**params)

    def _learner(self) -> Learner:
        if not isinstance(self.learner, Mapping):
            return super()._learner()
        if not self.learner or not all(isinstance(site, str | None) for site in self.learner):
            raise ValueError(
                "A dict of learners needs an entry for each site of the program, under its name "
                f"or under None for the unnamed one. Got {self.learner!r} instead."
            )
        return ByChoiceSite(self._with_defaults(self.learner))

    def _with_defaults(self, learners: Mapping[str | None, Any]) -> dict[str | None, Any]:
        return {
            site: self._default_component() if learner is None else learner
            for site, learner in learners.items()
        }


def _split_key(key: str, sites: Mapping[str | None, Any]) -> tuple[str | None, str]:
    """Return the site that a key names, and the rest of it. A site's name may hold "__" too."""
    matches = [site for site in sites if f"{key}__".startswith(f"learner__{site}__")]
    if not matches:
        raise ValueError(
            f"Invalid parameter {key!r}: with a dict of learners, a key is learner__SITE or "
            f"learner__SITE__PARAMETER, and the sites are {list(sites)}."
        )
    site = max(matches, key=lambda site: len(str(site)))
    return site, key[len(f"learner__{site}__") :]

"""Established methods, to compare the choose/reward estimators with."""

from crsklearn._public import publish as _publish
from crsklearn.baselines._crf import CRFTagger
from crsklearn.baselines._independent import IndependentTagger
from crsklearn.baselines._margin import StructuredPerceptronTagger, StructuredSVMTagger

__all__ = ["CRFTagger", "IndependentTagger", "StructuredPerceptronTagger", "StructuredSVMTagger"]
_publish(globals())

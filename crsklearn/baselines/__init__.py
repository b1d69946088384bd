"""Established methods, to compare the choose/reward estimators with."""

from crsklearn.baselines._crf import CRFTagger
from crsklearn.baselines._independent import IndependentTagger
from crsklearn.baselines._margin import StructuredPerceptronTagger, StructuredSVMTagger

__all__ = ["CRFTagger", "IndependentTagger", "StructuredPerceptronTagger", "StructuredSVMTagger"]

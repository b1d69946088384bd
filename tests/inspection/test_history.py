import sys

import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from crsklearn import LeftToRightTagger
from crsklearn.baselines import CRFTagger, IndependentTagger
from crsklearn.inspection import HistoryDisplay
from tests.inspection.models import word_tagger


def curves(display):
    return {line.get_label(): line.get_xydata().tolist() for line in display.lines_}


def test_it_plots_the_scores_of_training_and_validation_in_a_new_figure():
    pyplot.switch_backend("agg")
    model = word_tagger(LeftToRightTagger(early_stopping=True, max_iter=3, random_state=0))
    display = HistoryDisplay.from_estimator(model)
    pyplot.close(display.figure_)
    assert curves(display) == {
        label: [[entry["epoch"], entry[key]] for entry in model[-1].history_]
        for label, key in [("Train", "train_score"), ("Validation", "validation_score")]
    }
    assert display.figure_.axes == [display.ax_]
    assert (display.ax_.get_xlabel(), display.ax_.get_ylabel()) == ("Epoch", "Score")


def test_models_share_a_plot_of_their_losses():
    ax = Figure().subplots()
    crf, tagger = word_tagger(CRFTagger(max_iter=3)), word_tagger(LeftToRightTagger(max_iter=2))
    HistoryDisplay.from_estimator(crf, name="CRF", ax=ax)
    display = HistoryDisplay.from_estimator(tagger, metric="loss", ax=ax, line_kw={"color": "red"})
    assert [text.get_text() for text in ax.get_legend().texts] == ["CRF: train", "Train"]
    assert curves(display) == {"Train": [[e["epoch"], e["loss"]] for e in tagger[-1].history_]}
    assert display.lines_[0].get_color() == "red"


def test_mistakes_are_explained(monkeypatch):
    display = HistoryDisplay(history=[{"epoch": 1, "loss": 1.0}])
    with pytest.raises(ValueError, match=r"metric must be one of \['auto', 'loss'\]"):
        display.plot(metric="score")
    with pytest.raises(TypeError, match="no history_"):
        HistoryDisplay.from_estimator(word_tagger(IndependentTagger()))
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="pip install matplotlib"):
        display.plot()

"""Read handwritten codes with two baselines and the three taggers. Nothing is downloaded.

The digits are smudged, but the codes come from a short list, so a tagger that sees the labels
around a digit can read it where a classifier cannot.
"""

from time import perf_counter

from sklearn.svm import LinearSVC

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.baselines import IndependentTagger
from crsklearn.datasets import load_digit_codes
from crsklearn.metrics import sequence_accuracy, token_accuracy

X_train, X_test, y_train, y_test = load_digit_codes()

models = {
    "independent, MaxEnt": IndependentTagger(),
    "independent, SVM": IndependentTagger(LinearSVC(random_state=0)),
    "left to right": LeftToRightTagger(context=4, random_state=0),
    "order-free": OrderFreeTagger(context=4, random_state=0),
    "multi-pass": MultiPassTagger(context=4, n_passes=3, random_state=0),
}

print(f"{'':20}{'digits right':>14}{'codes right':>14}{'fit':>10}")
for name, model in models.items():
    start = perf_counter()
    model.fit(X_train, y_train)
    seconds = perf_counter() - start

    predicted = model.predict(X_test)
    digits, codes = token_accuracy(y_test, predicted), sequence_accuracy(y_test, predicted)
    print(f"{name:20}{digits:14.1%}{codes:14.1%}{seconds:8.2f} s")

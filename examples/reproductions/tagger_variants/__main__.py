"""Read handwritten codes with each variant, and with a tagger that sees no labels."""

from time import perf_counter

from crsklearn.baselines import IndependentTagger
from crsklearn.datasets import load_digit_codes
from crsklearn.metrics import token_accuracy

from . import relabelling_tagger, stacking_tagger, two_step_tagger, voting_tagger

X_train, X_test, y_train, y_test = load_digit_codes()
X_train, y_train = X_train[:300], y_train[:300]

models = {"no context": IndependentTagger()}
for build in two_step_tagger, relabelling_tagger, voting_tagger, stacking_tagger:
    models[build.__name__] = build(labels=range(10), context=3).set_params(random_state=0)

print(f"{'':20}{'digits right':>14}{'fit':>10}")
for name, model in models.items():
    start = perf_counter()
    model.fit(X_train, y_train)
    seconds = perf_counter() - start
    print(f"{name:20}{token_accuracy(y_test, model.predict(X_test)):14.1%}{seconds:8.2f} s")

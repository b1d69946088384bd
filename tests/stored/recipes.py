"""A small model of each estimator, on made-up data.

Stored models name the functions and classes of this module, so those must not move or change.
"""

import warnings
from datetime import date, time
from functools import cache

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import crsklearn
from crsklearn import (
    baselines,
    choose,
    datasets,
    features,
    inspection,
    learners,
    metrics,
    reward,
    search,
)
from tests.parsing.treebanks import clauses
from tests.relations.test_extractor import reports
from tests.spans.notes import NESTED, notes
from tests.toys import communities, entities, noisy_chain
from tests.trees.sites import adverts
from tests.trees.test_few_sites import books
from tests.trees.test_formats import RECORDS, boxes
from tests.trees.test_rows import threads


class NearestMean(ClassifierMixin, BaseEstimator):
    """Stands in for scikit-learn's classifiers, whose pickles hold for one release only."""

    def fit(self, X, y, sample_weight=None):
        self.classes_ = np.unique(y)
        self.means_ = np.array([_dense(X)[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict_proba(self, X):
        nearness = 1 / (1 + np.square(_dense(X)[:, None] - self.means_).sum(axis=2))
        return nearness / nearness.sum(axis=1, keepdims=True)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Doubler(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return 2 * _dense(X)


class ReachOne(search.SearchProblem):
    def successors(self, n):
        return [] if n < 2 else [n - 1] if n % 2 else [n - 1, n // 2]

    def is_goal(self, n):
        return n == 1

    def features(self, n):
        return {"bits": n.bit_length(), "odd": str(n % 2)}


def tag(tokens, labels=None):
    out = ["O"]
    for t, token in enumerate(tokens):
        truth = None if labels is None else labels[t][2:] or "O"
        seen = token | {"before": out[-1], "place": np.array([1, 1 / (1 + t)])}
        out.append((yield choose(["O", "PER", "LOC"], features=seen, oracle=truth)))
        yield reward(out[-1] == truth)
    return out[1:]


def tag_at_two_sites(tokens, labels=None):
    out = []
    for t, token in enumerate(tokens):
        truth = None if labels is None else labels[t][2:] or "O"
        inside = truth and truth != "O"
        if (yield choose([False, True], features=token, oracle=inside, site="inside")):
            kind = truth if inside else None
            out.append((yield choose(["PER", "LOC"], features=token, oracle=kind)))
        else:
            out.append("O")
        yield reward(out[-1] == truth)
    return out


def _dense(X):
    return X.toarray() if hasattr(X, "toarray") else np.asarray(X)


def _many_labels():
    """Enough labels for sparse rows of weights."""
    X = [[[str(i)], [str(i + 1)]] for i in range(20)]
    return X, [[f"B-{i}", f"I-{i}"] for i in range(20)]


def _words():
    return [["Ada", "lives", "in", "New", "York"], ["Köln", "has", "1", "dome"]], None


def _graphs():
    X, y = communities(3, n_nodes=15, noise=0.3)
    nodes = [[{"top": str(row.argmax()), "row": row} for row in rows] for rows, _ in X]
    return [(one, edges.toarray()) for one, (_, edges) in zip(nodes, X, strict=True)], y


def _lists_to_xml():
    names = ["Ada", "Bo", "Cy", "Di", "Ed"]
    X = [f"<ul><li>{name}</li><li>Age: {20 + i}</li></ul>" for i, name in enumerate(names)]
    target = '<person xmlns="urn:x" xmlns:a="urn:a"><name>{}</name><a:age>{}</a:age></person>'
    return X, [target.format(name, 20 + i) for i, name in enumerate(names)]


def _bare_words():
    X, y = entities(20)
    return [[token["word"] for token in tokens] for tokens in X], y


def _tables_to_records():
    """Only some tables spell out their `tbody`, which not every parser adds to the others."""
    X, y = [], []
    for page in range(4):
        rows = [
            {"item": f"Part {page}{k}", "stock": 17 * page + k + 10} for k in range(2 + page % 2)
        ]
        body = "".join(f"<tr><td>{row['item']}<td>{row['stock']} left" for row in rows)
        body = f"<tbody>{body}</tbody>" if page == 3 else body
        X.append(f"<html><h1>Shelf {page}</h1><table><tr><th>Item<th>Stock{body}</table></html>")
        y.append({"shelf": f"Shelf {page}", "rows": rows})
    return X, y


def _namespaced_xml():
    """Two namespaces have an element `title`."""
    source = (
        '<feed xmlns="urn:feed" xmlns:m="urn:media"><entry m:id="e{0}"><title>Story {0}</title>'
        "<m:title>Picture {0}</m:title></entry></feed>"
    )
    target = (
        '<item xmlns:dc="urn:dc" id="e{0}"><dc:title>Story {0}</dc:title>'
        "<caption>Picture {0}</caption></item>"
    )
    return [source.format(i) for i in range(5)], [target.format(i) for i in range(5)]


def _converted_values():
    """A field for each kind of operation, a flag, and a footer that every page has."""
    X, y = [], []
    for i, name in enumerate(["oak", "elm", "ash", "yew", "fir", "box"]):
        n, day = 13 + i, date(2021, 3 + i, 14 + i)
        fields = {
            "trimmed": (f"{name}wood.", f"{name}wood"),
            "cut": (f"By {name}man (UK)", f"{name}man"),
            "parts": (f"a{name}, b{name}, c{name}", [f"a{name}", f"b{name}", f"c{name}"]),
            "number": (f"1.{n}0,50 €", 1000.5 + 10 * n),
            "decimals": (f"${n},000.5", f"{n}000.50"),
            "date": (f"{day.day} {day:%B} 2021", day),
            "time": (f"{i + 1}:{n} pm", time(n, n)),
            "quantity": (f"2 hr {n} min", 120 + n),
            "clock": (f"{i + 4}:{n}", 60 * (i + 4) + n),
            "duration": (f"3 hours {n + 20} minutes", f"PT3H{n + 20}M"),
            "link": (f"/files/{name}.pdf", f"https://docs.example/files/{name}.pdf"),
            "case": (f"{name.upper()} STOOL", f"{name.title()} Stool"),
            "escaped": (f"Salt &amp;amp; &lt;b>{name}s&lt;/b>", f"Salt & {name}s"),
            "quotes": (f"Mum’s {name}y pie", f"Mum's {name}y pie"),
            "affix": (f"{n}907", f"SKU-{n}907"),
            "code": (f"{'In' * (i + 1)} {n}-CV-{i}04{'!?,;:*'[i]}", f"{n}-CV-{i}04"),
            "embedded": (f"op77{n}31x.txt", f"77{n}31"),
        }
        body = "".join(f"<p class={key}>{text}</p>" for key, (text, _) in fields.items())
        joined = f"<h1><b>My</b> {name}ish <i>shop{i}</i></h1>"
        X.append(f"<html lang=en>{joined}{body}{'<u>Sale</u>' * (i % 2)}<footer>Contact</footer>")
        record = {key: value for key, (_, value) in fields.items()}
        y.append(record | {"joined": f"My {name}ish shop{i}", "sale": bool(i % 2)})
    return X, y


def _listing():
    """A heading stands above several rows, of which only the first few are labelled."""
    days = {"Monday": ["Lee", "Ek"], "Friday": ["Roth", "Day", "Cho"]}
    row = "<tr><td>{0}<td><a href=/{0}.pdf>PDF</a>".format
    page = "".join(f"<h2>{day}</h2><table>{''.join(map(row, days[day]))}</table>" for day in days)
    rows = [{"day": day, "name": name, "url": f"/{name}.pdf"} for day in days for name in days[day]]
    return [page], [{"rows": [*rows[:3], ...]}]


_NOTES_DTD = """<!ELEMENT note (title, p*)> <!ATTLIST note kind (memo|list) #IMPLIED>
<!ELEMENT title (#PCDATA)> <!ELEMENT p (#PCDATA|em|br)*>
<!ELEMENT em (#PCDATA)> <!ELEMENT br EMPTY>"""


def _segments_to_xml():
    """The title comes last in the source, and the paragraph has mixed content."""
    X = [[f"See part {i}", f"*item{i}", "!", f"Title: Note {i}"] for i in range(4)]
    note = (
        '<note kind="memo"><title>Note {0}</title><p>See part {0} <em>item{0}</em>!<br/></p></note>'
    )
    return X, list(map(note.format, range(4)))


def _sites_to_xml():
    """A constant, a date, texts that are joined, and lines that make one value."""
    X, y = [], []
    for site in range(6):
        day, shift = date(2021, 5, 13 + site), ["day", "night"][site % 2]
        extra = (
            f"<p class=since>{day.day} May 2021</p><hr class={'moon' if site % 2 else 'sun'}>"
            f"<p class=path><a>Jobs</a> <a>Area {site}</a></p>"
        )
        (page,), (job,) = adverts([site], extra=extra)
        duties = "\n".join(job["duties"])
        X.append(page)
        y.append(
            f"<job><title>{job['title']}</title><since>{day}</since><shift>{shift[0]}1</shift>"
            f"<path>Jobs / Area {site}</path><duties>{duties}</duties></job>"
        )
    return X, y


def _reports_in_one_case():
    X, y = reports(2)
    return [text.lower() for text in X], y


def _numbered_spans():
    texts, spans = notes(20)
    return texts, [
        [(start, end, int(label == "PER")) for start, end, label in own] for own in spans
    ]


def _words_with_columns():
    X, y = _bare_words()
    return [[(word, word[:1], np.array([len(word), 1.0])) for word in words] for words in X], y


def length_of(word):
    return {"length": str(len(word))}


QUICK = {"max_iter": 3, "random_state": 0}

#: By name an estimator, and a function that gives its X and y.
RECIPES = {
    "left_to_right": (
        crsklearn.LeftToRightTagger(beam_size=2, joined_features=["word"], **QUICK),
        lambda: entities(20),
    ),
    "many_labels": (crsklearn.LeftToRightTagger(**QUICK), _many_labels),
    "order_free": (crsklearn.OrderFreeTagger(**QUICK), lambda: noisy_chain(20)),
    "multi_pass": (crsklearn.MultiPassTagger(**QUICK), lambda: entities(20)),
    "searn": (
        crsklearn.LeftToRightTagger(learner=learners.Searn(NearestMean()), **QUICK),
        lambda: entities(20),
    ),
    "independent": (baselines.IndependentTagger(NearestMean()), lambda: entities(20)),
    "crf": (baselines.CRFTagger(max_iter=5), lambda: entities(20)),
    "perceptron": (baselines.StructuredPerceptronTagger(**QUICK), lambda: noisy_chain(20)),
    "svm": (baselines.StructuredSVMTagger(**QUICK), lambda: entities(20)),
    "token_features": (features.TokenFeatures(gazetteers={"city": ["New York"]}), _words),
    "per_token": (features.PerToken(Doubler()), lambda: noisy_chain(5)),
    "records": (
        crsklearn.TreeTransformer(**QUICK),
        lambda: datasets.make_shop_pages(3, n_layouts=1),
    ),
    "xml": (crsklearn.TreeTransformer(**QUICK), _lists_to_xml),
    "graph": (crsklearn.GraphLabeler(**QUICK), _graphs),
    "parser": (crsklearn.DependencyParser(**QUICK), lambda: clauses(10, crossing=0.3)),
    "program": (crsklearn.ProgramEstimator(tag, **QUICK), lambda: entities(20)),
    "best_first": (search.BestFirstSearch(ReachOne(), **QUICK), lambda: (range(9, 20), None)),
    "depth_first": (search.DepthFirstSearch(ReachOne(), **QUICK), lambda: (range(9, 20), None)),
    "tables": (crsklearn.TreeTransformer(**QUICK), _tables_to_records),
    "sites_to_records": (crsklearn.TreeTransformer(**QUICK), lambda: adverts(range(6))),
    "spans": (
        crsklearn.SpanExtractor(random_state=0).set_params(tagger__lefttorighttagger__max_iter=3),
        lambda: notes(20, forms=NESTED),
    ),
    "relations": (
        crsklearn.RelationExtractor(
            crsklearn.SpanExtractor().set_params(tagger__lefttorighttagger__max_iter=1), **QUICK
        ),
        _reports_in_one_case,
    ),
    "distiller": (
        crsklearn.Distiller(*[crsklearn.LeftToRightTagger(**QUICK)] * 2),
        lambda: (entities(30)[0], entities(20)[1] + [None] * 10),
    ),
    "namespaces": (crsklearn.TreeTransformer(**QUICK), _namespaced_xml),
}

_LEARNERS = {
    "crank": learners.CRank(loss="softmax", l1=1e-4),
    "incremental_perceptron": learners.IncrementalPerceptron(update="early"),
    "laso": learners.LaSO(update="perceptron"),
    "sarsa": learners.Sarsa(discount=0.2),
    "q_learning": learners.QLearning(exploration="epsilon_greedy"),
    "monte_carlo": learners.MonteCarloControl(temperature=0.5),
    "olpomdp": learners.OLPOMDP(beta=0.2),
    "policy_gradient": learners.PolicyGradient(n_samples=4),
    "chain": learners.Chain([(learners.CRank(), 2), (learners.OLPOMDP(), 1)]),
}
_PIPELINE = make_pipeline(features.TokenFeatures(window=1), crsklearn.LeftToRightTagger(**QUICK))

#: Likewise for models that hold a learner or another estimator, or parts that few models have.
COMPOSITES = {
    **{
        name: (crsklearn.LeftToRightTagger(learner=learner, **QUICK), lambda: entities(20))
        for name, learner in _LEARNERS.items()
    },
    "sites": (
        crsklearn.ProgramEstimator(
            tag_at_two_sites, learner={"inside": learners.Sarsa(), None: None}, **QUICK
        ),
        lambda: entities(20),
    ),
    "searn_mixture": (
        crsklearn.LeftToRightTagger(
            beam_size=2, learner=learners.Searn(NearestMean(), predictor="mixture"), **QUICK
        ),
        lambda: entities(20),
    ),
    "stopping": (
        crsklearn.MultiPassTagger(pass_cost=0.01, early_stopping=True, **QUICK),
        lambda: entities(20),
    ),
    "conversions": (crsklearn.TreeTransformer(**QUICK), _converted_values),
    "listing": (crsklearn.TreeTransformer(min_confidence=0.1, **QUICK), _listing),
    "declared": (
        crsklearn.TreeTransformer(schema=_NOTES_DTD, collapsed=True, beam_size=2, **QUICK),
        _segments_to_xml,
    ),
    "sites_to_xml": (crsklearn.TreeTransformer(**QUICK), _sites_to_xml),
    "other_sites": (crsklearn.TreeTransformer(**QUICK), lambda: books(0, 4)),
    "rows": (crsklearn.TreeTransformer(**QUICK), lambda: threads(range(6))),
    "boxes": (crsklearn.TreeTransformer(**QUICK), lambda: (list(map(boxes, RECORDS)), RECORDS)),
    "searn_trees": (
        crsklearn.TreeTransformer(learner=learners.Searn(NearestMean()), **QUICK),
        _tables_to_records,
    ),
    "crf_spans": (
        crsklearn.SpanExtractor(
            make_pipeline(features.TokenFeatures(window=0), baselines.CRFTagger(max_iter=5)),
            tokenizer=r"\w+|\S",
            random_state=0,
        ),
        _numbered_spans,
    ),
    "columns": (
        make_pipeline(
            features.TokenFeatures(
                window=0, gazetteers={"names": ["St. Ada"]}, word_features=length_of
            ),
            crsklearn.LeftToRightTagger(**QUICK),
        ),
        _words_with_columns,
    ),
    "pipeline": (_PIPELINE, _bare_words),
    "grid_search": (
        GridSearchCV(
            _PIPELINE,
            {"lefttorighttagger__learner__loss": ["hinge", "softmax"]},
            scoring=metrics.span_f1_scorer,
            cv=2,
        ),
        _bare_words,
    ),
}


@cache
def fitted(name):
    """Return a model, with its X and y. Callers must not change them."""
    estimator, make_data = (RECIPES | COMPOSITES)[name]
    X, y = make_data()
    return clone(estimator).fit(list(X), y), list(X), y


def other_objects():
    """Return all else that users pickle, by name."""
    (tagger, X, _), (searcher, starts, _) = fitted("left_to_right"), fitted("best_first")
    (converter, pages, records), (extractor, texts, spans) = fitted("tables"), fitted("spans")
    selector, adverts, _ = fitted("sites_to_records")
    with warnings.catch_warnings(action="ignore"):
        mistyped = clone(converter).fit(
            pages, [each | {"shelf": f"?{i}"} for i, each in enumerate(records)]
        )
    return {
        "values": converter.extract(pages[:1]),
        "spans": extractor.extract(texts[:2]),
        "untraced": mistyped.untraced_,
        "value_comparison": inspection.compare(converter, pages[:1], records[:1]),
        "span_comparison": inspection.compare(extractor, texts[:2], spans[:2]),
        "selecting_trace": inspection.trace(selector, adverts[0]),
        "word_batch": features.TokenFeatures().fit(_words()[0]).transform(_words()[0]),
        "functions": [metrics.structure_f1, datasets.read_conll, crsklearn.compact, choose],
        "batch": features.TokenFeatures().fit_transform(_words()[0]),
        "dense_batch": features.SequenceBatch([[1, 0], [0, 2]], [0, 2], feature_names=["a", "b"]),
        "predictions": tagger.predict(X[:2]),
        "results": searcher.predict(starts[:2]),
        "heuristic": searcher.get_heuristic(),
        "tagging_trace": inspection.trace(tagger, X[0]),
        "tree_trace": inspection.trace(converter, pages[0]),
        "history": inspection.HistoryDisplay(history=tagger.history_),
        "scorers": [getattr(metrics, name) for name in metrics.__all__ if name.endswith("_scorer")],
        "unfitted": [clone(estimator) for estimator, _ in RECIPES.values()],
    }

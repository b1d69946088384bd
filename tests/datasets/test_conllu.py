import copy
import lzma
import pickle

import pytest
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from crsklearn import LeftToRightTagger
from crsklearn.datasets import read_conllu, write_conllu
from crsklearn.features import TokenFeatures

TEXT = """\
# newdoc
# text = José's #
1-2;José's;_;_;_;_;_;_;_;_
1;José;José;PROPN;NNP;Number=Sing;3;nmod:poss;3:nmod;_
2;'s;'s;PART;POS;_;1;case;1:case;_
3;#;#;SYM;_;_;0;root;0:root;SpaceAfter=No
3.1;is;be;AUX;_;_;_;_;3:cop;_

# sent_id = 2
0.1;see;see;VERB;_;_;_;_;0:root;_
1;10 000;10 000;NUM;CD;_;0;root;0.1:obj;_
2;";";PUNCT;``;_;_;punct;_;_

""".replace(";", "\t")
WORDS = [["José", "'s", "#"], ["10 000", '"']]
TREES = [[(3, "nmod:poss"), (1, "case"), (0, "root")], [(0, "root"), None]]


@pytest.fixture
def read(tmp_path):
    def read(content=TEXT, **options):
        path = tmp_path / "in.conllu"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_conllu(path, **options)

    return read


@pytest.fixture
def written(tmp_path):
    def written(*data, **options):
        write_conllu(tmp_path / "out.conllu", *data, **options)
        return (tmp_path / "out.conllu").read_bytes().decode()

    return written


def test_a_parser_gets_dicts_without_the_answer(read):
    X, y = read()
    assert X[0][1] == {"form": "'s", "lemma": "'s", "upos": "PART", "xpos": "POS", "feats": "_"}
    assert [[word["form"] for word in words] for words in X] == WORDS
    assert y == TREES
    assert read(columns="form")[0][0][0] == {"form": "José"}


def test_a_tagger_gets_words_or_tuples(read):
    assert read(target="xpos") == (WORDS, [["NNP", "POS", None], ["CD", "``"]])
    X, y = read(target="feats", columns=["form", "upos"])
    assert (X[0][0], y[0]) == (("José", "PROPN"), ["Number=Sing", "_", "_"])


@pytest.mark.parametrize(
    "options", [{}, {"target": "xpos"}, {"target": "deprel", "columns": ("form", "head")}]
)
def test_a_round_trip_keeps_every_byte(read, written, options):
    X, y = read(**options)
    assert written(X, y) == written(X) == written(iter(X), iter(y)) == TEXT
    assert written(pickle.loads(pickle.dumps(X)), y) == written(copy.deepcopy(X), y) == TEXT


FORMS = {
    "CRLF": TEXT.replace("\n", "\r\n"),
    "BOM": TEXT.encode("utf-8-sig"),
    "joined files": TEXT.replace("\n\n#", "\n\n\ufeff#"),
    "UTF-16": TEXT.encode("utf-16"),
    "extra blank lines": "\n" + TEXT.replace("\n\n", "\n \n\n"),
    "no final newline": TEXT.rstrip(),
    "trailing tabs": TEXT.replace("\n", "\t\t\n"),
    "spaces": TEXT.replace("\t", "  ", 36),
    "a comment apart": TEXT.replace("# newdoc\n", "# newdoc\n\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_reads_the_same(read, written, form):
    assert written(*read(FORMS[form])) == TEXT


def test_other_encodings_and_compression(read, tmp_path):
    data = read(TEXT.encode("latin-1"), encoding="latin-1")
    write_conllu(tmp_path / "out.xz", *data)
    assert lzma.decompress((tmp_path / "out.xz").read_bytes()) == TEXT.encode()
    assert read_conllu(tmp_path / "out.xz") == read()


def test_a_last_comment_is_kept(read, written):
    assert written(*read(TEXT + "# end\n")) == TEXT[:-1] + "# end\n\n"


def test_predictions_replace_their_columns_and_nothing_else(read, written):
    X, y = read()
    y[0][1] = (3, "dep")
    X[0][1]["upos"] = "AUX"
    assert written(X, y) == TEXT.replace("PART\tPOS\t_\t1\tcase", "AUX\tPOS\t_\t3\tdep")
    assert written(read()[0], [[None] * 3, TREES[1]]).count("\t_\t_\t3:nmod") == 1


def test_writing_leaves_the_sentences_as_they_were(read, written):
    X, _ = read()
    written(X, [["X"] * 3, ["X"] * 2], target="upos")
    assert written(X) == TEXT


def test_a_tagger_reads_and_writes_with_no_glue(read, written):
    X, y = read(TEXT * 5, target="upos")
    model = make_pipeline(TokenFeatures(), LeftToRightTagger(random_state=0)).fit(X, y)
    untagged, unknown = read(TEXT.replace("PROPN", "_").replace("NUM", "_"), target="upos")
    assert unknown[1] == [None, "PUNCT"]
    assert written(untagged, model.predict(untagged)) == TEXT


def test_sentences_keep_their_lines_through_a_split(read, written):
    X_train, X_test, y_train, y_test = train_test_split(*read(), shuffle=False)
    assert written(X_train, y_train) + written(X_test, y_test) == TEXT


def test_plain_lists_are_written_too(read, written):
    assert read(written(WORDS, TREES), columns="form")[1] == TREES
    X = [[{"form": "Hi", "lemma": "hi", "misc": None}]]
    assert written(X, [["INTJ"]], target="upos") == "1\tHi\thi\tINTJ" + "\t_" * 6 + "\n\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ada\tB-PER\n", "line 1: expected the 10 .* but found 2"),
        (TEXT.replace("\tNNP\t", "\t\t"), "line 4: XPOS is empty"),
        (TEXT.replace("\t1\tcase", "\t4\tcase"), "line 5: HEAD is '4'"),
        (TEXT.replace("\t1\tcase", "\t1.0\tcase"), "line 5: HEAD is '1.0'"),
        (TEXT.replace("\n2\t's", "\n2.0\t's"), "line 5: expected the ID 2"),
        (TEXT.replace("\n\n", "\n"), "line 10: .* blank line missing"),
        (TEXT.replace("\n1\t10", "\n\n1\t10"), "line 10: .* no word"),
        (TEXT.replace('"', '""""'), "line 12: .* no quoting"),
        ("# global.columns = ID FORM NE\n", "line 1: this is CoNLL-U Plus"),
        (TEXT.encode("latin-1"), "line 2: the byte 0xe9"),
        ("# only this\n", "holds no word"),
    ],
)
def test_faults_are_reported_with_file_line_and_cause(read, content, message):
    with pytest.raises(ValueError, match=f"in.conllu,? {message}"):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "UPOS"}, "target must be"),
        ({"columns": ["word"]}, "columns must be"),
        ({"columns": []}, "columns must be"),
        ({"columns": ["form", "deps"]}, "give the target 'tree' away"),
        ({"target": "upos", "columns": "upos"}, "give the target 'upos' away"),
    ],
)
def test_bad_options_are_refused(read, options, message):
    with pytest.raises(ValueError, match=message):
        read(**options)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([], None, "no sentence"),
        ([["a"], []], None, "sequence 1: .* empty"),
        (["a", "b"], None, r"pass \[X\]"),
        ([["a", "b\tc"]], None, "sequence 0, token 1: a column cannot hold"),
        ([[("a", "DET")]], None, "token 0: .* or a dict"),
        ([[{"form": "a", "pos": "X"}]], None, "'pos' .* the columns are"),
        ([[{"upos": "X"}]], None, "no 'form'"),
        ([[{"form": "a", "misc": " "}]], None, "cannot be blank"),
        ([[{"form": "a", "head": "2"}]], None, "would not be read back.* HEAD"),
        ([["a"]], [[(2, "root")]], "token 0 in y is 2"),
        ([["a"]], [[(0, "")]], "cannot be empty"),
        ([["a"]], [["NOUN"]], "pass target="),
        ([["a"]], [[]], "X has length 1, but y has length 0"),
    ],
)
def test_what_would_not_read_back_is_refused(written, tmp_path, X, y, message):
    before = written(WORDS)
    with pytest.raises((TypeError, ValueError), match=message):
        written(X, y)
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == [before]


def test_sentences_that_no_longer_fit_their_lines_are_refused(read, written):
    X, _ = read()
    with pytest.raises(ValueError, match="read for the targets 'tree', 'upos'"):
        written(X + read(target="upos")[0], TREES * 2)
    X[1].pop()
    with pytest.raises(ValueError, match="sequence 1: it was read with 2 words"):
        written(X)


def test_comments_are_kept_by_a_copy_and_not_dropped_silently(tmp_path):
    text = "# id = 1\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    (path := tmp_path / "a.conllu").write_text(text)
    (sentence,), y = read_conllu(path)
    write_conllu(path, [sentence.copy()], y)
    assert path.read_text() == text
    with pytest.warns(UserWarning, match="without the comments"):
        write_conllu(path, [[word | {"upos": "X"} for word in sentence]], y)

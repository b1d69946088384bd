import bz2
import gzip
import lzma

import pytest

from crsklearn.datasets import read_conll

TEXT = '# O\n" O\nJosé B-PER\n\n#tag O\n# O\n'
EXPECTED = [["#", '"', "José"], ["#tag", "#"]], [["O", "O", "B-PER"], ["O", "O"]]
CONLLU = "# text = Hi\n1\tHi\thi\tINTJ\tUH\t_\t0\troot\t_\t_\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.txt", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_conll(str(path), **options)

    return read


FORMS = {
    "plain": TEXT,
    "tabs": TEXT.replace(" ", "\t"),
    "aligned": TEXT.replace(" ", "    "),
    "padded tabs": TEXT.replace(" ", "\t "),
    "trailing blanks": TEXT.replace("\n", " \t\n"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "extra blank lines": "\n" + TEXT.replace("\n\n", "\n\n\n") + "\n\n",
    "no final newline": TEXT.rstrip(),
    "documents": "-DOCSTART- -X- O\n\n" + TEXT.replace("\n\n", "\n-DOCSTART-\n"),
    "metadata": "# sent_id = 1\n" + TEXT,
    "comment": "# any remark\n" + TEXT.replace(" ", "\t"),
    "BOM": TEXT.encode("utf-8-sig"),
    "joined files": TEXT.replace("\n\n", "\n\n\ufeff"),
    "UTF-16 LE": f"\ufeff{TEXT}".encode("utf-16-le"),
    "UTF-16 BE": f"\ufeff{TEXT}".encode("utf-16-be"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_reads_the_same(read, form):
    assert read(FORMS[form]) == EXPECTED


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(read, suffix, module):
    data = module.compress(TEXT.encode())
    assert read(data, f"data.{suffix}") == EXPECTED
    for damaged in (data[:-10], TEXT):
        with pytest.raises(ValueError, match=f"data.{suffix} is not a sound"):
            read(damaged, f"data.{suffix}")


def test_more_columns_give_tuples(read):
    assert read("# # B-NP\n5 CD I-NP\n") == ([[("#", "#"), ("5", "CD")]], [["B-NP", "I-NP"]])


def test_tokens_hold_spaces_between_tabs(read):
    assert read("New York\tLOC\n \tO\n") == ([["New York", " "]], [["LOC", "O"]])


@pytest.mark.parametrize("token", ["10\xa0000", "\u3000", "\x85", "\u2028"])
def test_unicode_blanks_separate_nothing(read, token):
    assert read(f"{token} O\n") == ([[token]], [["O"]])


def test_other_encodings_are_read_on_request(read):
    assert read(TEXT.encode("latin-1"), encoding="latin-1") == EXPECTED
    assert read(TEXT.encode("utf-8-sig"), encoding="latin-1") == EXPECTED


def test_only_a_whole_docstart_column_is_left_out(read):
    assert read("-DOCSTART-ish O\n") == ([["-DOCSTART-ish"]], [["O"]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.encode("latin-1"), "line 3: the byte 0xe9 .* encoding="),
        ("a O\n".encode("utf-16-le"), "line 1: .* encoding="),
        ("a O\n\nNew York LOC\n", "line 3: expected 2 columns, as on line 1, but found 3"),
        ("a\tO\nNew York\n", "line 2: expected 2 columns"),
        ("a\tO\nb\n", "line 2: expected 2 columns"),
        ("\na,O\n", "line 2: expected a token and a label"),
        ('"a"\t"O"\n', "line 1: the labels are quoted"),
        ('a\tO\n""""\tO\n', "line 2: .* no quoting"),
        ("Word\tPOS\tTag\na\tDT\tO\n", "line 1: .* is a header"),
        (gzip.compress(b"a O\n", mtime=0), "line 1: .* if it is compressed"),
        (CONLLU, "line 2: this is CoNLL-U"),
        ("\n-DOCSTART- O\n", "holds no token"),
    ],
)
def test_faults_are_reported_with_file_line_and_cause(read, content, message):
    with pytest.raises(ValueError, match=f"data.txt,? {message}"):
        read(content)

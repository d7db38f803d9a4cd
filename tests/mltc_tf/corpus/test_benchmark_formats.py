import bz2
import codecs
import gzip
import re
import zipfile

import pytest

from mltc_tf import InputError
from mltc_tf.corpus.cards import read_card
from mltc_tf.corpus.copies import find_copy
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats import READERS

AAPD = read_card("aapd").reading["labels"]
SPANISH = "SemEval2018-Task1-all-data/Spanish/E-c/2018-E-c-Es-dev.txt"
TOXIC = "id,comment_text,toxic,severe_toxic,obscene,threat,insult,identity_hate\n"
ARFF = (
    "% a comment\n@relation 'S: -C 2' %50\n\n@attribute IT {0,1}\n@attribute Games {0,1}\n"
    "@attribute 'don\\'t' numeric\n@attribute wii numeric\n@data\n"
)
LEWIS, QRELS = "lyrl2004_tokens_train.dat.gz", "rcv1-v2.topics.qrels.gz"


def aapd(header, columns):
    marked = [("codes", {"cs.it", "math.it"}), ("robots", {"cs.ro"})]
    rows = [[text, *(str(int(c in labels)) for c in columns)] for text, labels in marked]
    return "".join(",".join(row) + "\n" for row in [["abstract", *header], *rows])


def article(number, topics="C151", regions="UK"):
    codes = "".join(
        f'<codes class="bip:{kind}:1.0">'
        + "".join(f'<code code="{code}"/>' for code in given.split())
        + "</codes>"
        for kind, given in [("countries", regions), ("topics", topics)]
    )
    return (
        f'<newsitem itemid="{number}"><title>UK: Up</title><headline>Up</headline>\n'
        f"<text>\n<p>A &amp; B.</p>\n<p>Zürich</p>\n</text><metadata>{codes}</metadata></newsitem>"
    )


def post(joy="0.8", inside=""):
    return (
        f'<document><title T="题"><Joy>1</Joy></title><paragraph><Hate>0.5</Hate>\n'
        f'<sentence S="我很开心">{inside}<Joy>{joy}</Joy><Hate>0.0</Hate></sentence>\n'
        '<sentence S="下雨"><Joy>0</Joy></sentence></paragraph></document>'
    )


def read(name, folder, files):
    for file, content in files.items():
        content = content.encode() if isinstance(content, str) else content
        pack = {"gz": gzip.compress, "bz2": bz2.compress}.get(file.split(".")[-1], bytes)
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(pack(content))
    card = read_card(name)
    form, paths = find_copy(card, folder)
    return list(READERS[form.format](paths, card))


AAPD_ROWS = [
    ("dev", Row("dev/1", "codes", ("cs.it", "math.it"))),
    ("dev", Row("dev/2", "robots", ("cs.ro",))),
]
ARTICLE = "Up\nA & B.\nZürich", ("C15", "C151", "CCAT")
KEYWORDS = '<Keywords POS="a" Joy="0.7" Hate="0">开心</Keywords><Keywords Joy="0.2">开心</Keywords>'
CASES = {
    "reuters": (
        {"reuters/cats.txt": "test/2 acq\n", "reuters/test/2": "A\n&lt;B>"},
        [("test", Row("test/2", "A\n<B>", ("acq",)))],
    ),
    "semeval_es": (
        {SPANISH: 'ID\tTweet\tanger\tjoy\na\t"qué bien\t0\t1\n'},
        [("dev", Row("a", '"qué bien', ("joy",)))],
    ),
    "toxic": (
        {"train.csv": TOXIC + '007,"Hi,\n""you""",0,0,0,0,0,0\n1e5,Fool,1,0,0,0,1,0\n'},
        [
            ("train", Row("007", 'Hi,\n"you"', ("clean",))),
            ("train", Row("1e5", "Fool", ("toxic", "insult"))),
        ],
    ),
    "aapd": ({"dev.csv": aapd(AAPD, AAPD)}, AAPD_ROWS),
    "aapd from Zenodo": ({"dev.csv": aapd(sorted(AAPD), AAPD)}, AAPD_ROWS),
    "aapd truly sorted": ({"dev.csv": aapd(sorted(AAPD), sorted(AAPD))}, AAPD_ROWS),
    "slashdot": (
        {"SLASHDOT-F.arff": ARFF + "{1 1,2 1,3 2}\n{0 1, 3 0}\n{}\n"},
        [
            ("all", Row(1, "don't wii", ("Games",))),
            ("all", Row(2, "", ("IT",))),
            ("all", Row(3, "", ())),
        ],
    ),
    "rcv1 from LIBSVM": (
        {
            "rcv1_topics_test.txt.bz2": "9\tGCAT\t war\n",
            "rcv1_topics_train.txt.bz2": "1\tM11 MCAT\tbank bid\n",
        },
        [("train", Row(1, "bank bid", ("M11", "MCAT"))), ("test", Row(9, "war", ("GCAT",)))],
    ),
    "rcv1 from Lewis": (
        {
            LEWIS: ".I 1\n.W\nbank\nbid\n\n.I 2\n.W\noil\n",
            "lyrl2004_tokens_test_pt0.dat.gz": ".I 9\n.W\nwar\n",
            QRELS: "MCAT 1 1\nGCAT 9 1\nCCAT 2 1\nM11 1 1\n",
        },
        [
            ("train", Row(1, "bank bid", ("M11", "MCAT"))),
            ("train", Row(2, "oil", ("CCAT",))),
            ("test", Row(9, "war", ("GCAT",))),
        ],
    ),
    "rcv1 from NIST": (
        {
            "rcv1_topics_train.txt.bz2": "1\tMCAT\tnot preferred\n",
            "disk1/19960831/26150newsML.xml": article(26150),
            "disk1/19960831/9999newsML.xml": article(9999),
            "disk1/19960831/3000newsML.xml": article(3000, topics=""),
            "disk1/19960831/3001newsML.xml": article(3001, regions=""),
            "19960901/26151newsML.xml": article(26151),
        },
        [
            ("train", Row(9999, *ARTICLE)),
            ("train", Row(26150, *ARTICLE)),
            ("test", Row(26151, *ARTICLE)),
        ],
    ),
    "ren_cecps": (
        {"xml/cet_1.xml": post(inside=KEYWORDS), "__MACOSX/._cet_1.xml": "no XML"},
        [
            ("all", Row("cet_1/1", "我很开心", ("Joy",), {"开心": {"Joy": 0.7}})),
            ("all", Row("cet_1/2", "下雨")),
        ],
    ),
}


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_each_format_gives_its_rows(tmp_path, case, windows):
    files, expected = CASES[case]
    if windows:
        files = {n: codecs.BOM_UTF8 + t.replace("\n", "\r\n").encode() for n, t in files.items()}
    assert read(case.split()[0], tmp_path, files) == expected


@pytest.mark.parametrize(
    ("case", "archive"), [("toxic", "train.csv"), ("semeval_es", SPANISH.split("/")[0])]
)
def test_archives_need_no_unpacking(tmp_path, case, archive):
    files, expected = CASES[case]
    with zipfile.ZipFile(tmp_path / f"{archive}.zip", "w") as packed:
        packed.writestr(*next(iter(files.items())))
    assert read(case, tmp_path, {}) == expected


def test_a_daily_zip_is_read_once_beside_its_unpacked_copy(tmp_path):
    content = ('<?xml version="1.0" encoding="iso-8859-1" ?>' + article(2286)).encode("latin-1")
    with zipfile.ZipFile(tmp_path / "19960820.zip", "w") as archive:
        archive.writestr("2286newsML.xml", content)
    for files in ({}, {"unpacked/19960820/2286newsML.xml": content}):
        assert read("rcv1", tmp_path, files) == [("train", Row(2286, *ARTICLE))]


def test_xml_may_be_in_a_chinese_encoding(tmp_path):
    content = ('<?xml version="1.0" encoding="GB2312"?>' + post()).encode("gb2312")
    assert read("ren_cecps", tmp_path, {"a.xml": content})[0][1].text == "我很开心"


def test_xml_does_not_expand_external_entities(tmp_path):
    (tmp_path / "outside.txt").write_text("0.9")
    doctype = f'<!DOCTYPE document [<!ENTITY e SYSTEM "{(tmp_path / "outside.txt").as_uri()}">]>'
    with pytest.raises(InputError, match="undefined entity"):
        read("ren_cecps", tmp_path, {"a.xml": doctype + post("&e;")})


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("reuters", {"reuters.zip": "<html>"}, "reuters.zip: not a whole zip"),
        ("reuters", {"reuters/cats.txt": "test/2 acq"}, "test/2: missing"),
        ("semeval_es", {SPANISH: "ID\tTweet\tjoy\na\tb"}, "dev.txt, line 2: expected an id"),
        ("semeval_es", {SPANISH: b"ID\tTweet\tjoy\na\t\xe9\t1"}, "line 2: not UTF-8"),
        ("toxic", {"train.csv": TOXIC + "a,b,0,0,0"}, "train.csv, line 2: the column 'threat'"),
        ("toxic", {"train.csv": "id,comment_text\na,b\n"}, "the column 'toxic' is missing"),
        ("toxic", {"train.csv": ""}, "train.csv: it has no rows"),
        ("slashdot", {"SLASHDOT-F.arff": ARFF + "{1 1,2"}, "arff, line 9: expected a row"),
        ("slashdot", {"SLASHDOT-F.arff": ARFF + "{4 1}"}, "line 9: expected a row"),
        ("slashdot", {"SLASHDOT-F.arff": ARFF[:-6]}, "ends before @data"),
        ("rcv1", {"rcv1_topics_test.txt": "1\tCCAT"}, "test.txt, line 1: expected an id"),
        ("rcv1", {"rcv1_topics_test.txt": "1\tX9\ta"}, "line 1: 'X9' is not one of"),
        ("rcv1", {LEWIS: ".I 1\n.W\na"}, f"Put {QRELS}"),
        ("rcv1", {LEWIS: ".I 1\n.W\na", QRELS: "CCAT 2 1"}, "no topic for document 1"),
        ("rcv1", {LEWIS: "a", QRELS: "CCAT 2 1"}, "dat.gz, line 1: expected .I"),
        ("rcv1", {"19960820/1newsML.xml": article(1)[:-9]}, "1newsML.xml: not well-formed"),
        ("ren_cecps", {"a.xml": post("much")}, "a.xml, sentence 1: Joy is 'much'"),
    ],
)
def test_damage_is_named(tmp_path, name, files, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(name, tmp_path, files)

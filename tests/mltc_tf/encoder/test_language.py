import pytest

from hgcn_tf.presets import HGCN
from magnet_tf.presets import MAGNET
from mltc_tf.encoder.language import AUTOMATIC, with_chosen_encoder

ENGLISH, MULTILINGUAL = AUTOMATIC["auto"]
FOREIGN = [
    "Me han cobrado dos veces y quiero que me devuelvan el dinero",
    "Das Paket ist immer noch nicht angekommen",
    "لم يصل الطرد حتى الآن",
    "我的包裹还没有到",
    "พัสดุของฉันยังมาไม่ถึง",
]


def chosen(texts, **options):
    return with_chosen_encoder(MAGNET.options("fast", **options), texts).encoder


def test_english_stays_english_among_codes_and_a_stray_foreign_row(sample):
    odd = ["ok", "", "A-113/7", "😍😍", "cut\ud83d", FOREIGN[0]]
    assert chosen([*sample.train.texts[:30], *odd]) == ENGLISH


@pytest.mark.parametrize("text", FOREIGN)
def test_a_fifth_of_the_rows_in_another_language_asks_for_the_multilingual_encoder(sample, text):
    assert chosen([*sample.train.texts[:40], *[text] * 10]) == MULTILINGUAL


def test_a_named_encoder_is_kept():
    assert chosen(FOREIGN, encoder="mine") == "mine"


@pytest.mark.parametrize(
    ("rows", "given", "layers"),
    [
        (4999, {}, 0),
        (5000, {}, 3),
        (5000, {"encoder": "auto-large"}, 6),
        (5000, {"encoder": ENGLISH}, 0),
        (5000, {"encoder_layers": 0}, 0),
        (5000, {"tuned_layers": 4}, 0),
    ],
)
def test_many_rows_halve_the_encoder_unless_the_user_has_chosen(rows, given, layers):
    options = with_chosen_encoder(HGCN.options("fast", **given), ["my parcel is late"] * rows)
    assert options.encoder_layers == layers

"""HGCN's tables, figures and claims. The figures in them are quoted from the paper."""

from collections.abc import Sequence
from typing import Any

from experiments.papers import methods as m
from experiments.papers.claims import Claim, Claims
from experiments.papers.figures import LabelMaps, TokenWeights
from experiments.papers.methods import Neural
from experiments.papers.tables import CorpusTable, Line, ScoreTable
from mltc_tf.corpus.cards import read_card

TOP_K = "test_top_k"
_LENGTHS = ("most words", "median words", "mean words")
CORPORA = ("semeval", "ren_cecps", "rcv1")


def _hgcn(key: str, head: str = "", **settings: Any) -> Neural:
    return Neural(key, head, settings, weights_per_token=50_000)


HGCN = _hgcn("hgcn")
ONE_LAYER, THREE_LAYERS = _hgcn("hgcn-1", layers=1), _hgcn("hgcn-3", layers=3)
FROZEN = _hgcn("hgcn-frozen", tuned_layers=0)
FROZEN_ONE_LAYER = _hgcn("hgcn-frozen-1", tuned_layers=0, layers=1)
CONTROL = Line(
    "HGCN without its graph", method=_hgcn("control", "experiments.baselines.controls:HGCNControl")
)
OURS = Line("HGCN", method=HGCN)


def _scores(
    number: int, title: str, dataset: str, lines: Sequence[Line], note: str = ""
) -> ScoreTable:
    return ScoreTable(
        name=f"hgcn-table{number}",
        title=f"HGCN, Table {number}: {title}",
        datasets=(dataset,),
        metrics=("macro_f1", "micro_f1", "jaccard"),
        flattened=True,
        lines=lines,
        note="The paper's scores for its own runs appear to be flattened: compare them with that "
        f"column. Ours are the standard metrics. {note}".strip(),
    )


EXPERIMENTS = [
    Claims(
        name="hgcn-claims",
        title="HGCN's claims, on SemEval",
        datasets=("semeval",),
        claims=[
            Claim(
                "Two layers are best",
                Line("2 layers", method=HGCN),
                [Line("1 layer", method=ONE_LAYER), Line("3 layers", method=THREE_LAYERS)],
            ),
            Claim(
                "Fine-tuning beats freezing",
                Line("fine-tuned, top-k", method=HGCN, rule=TOP_K),
                [Line("frozen, top-k", method=FROZEN, rule=TOP_K)],
            ),
            Claim(
                "Thresholds beat top-k",
                Line("threshold", method=HGCN),
                [Line("top-k", method=HGCN, rule=TOP_K)],
            ),
            Claim("The graph helps at all", OURS, [CONTROL]),
        ],
        note="The scores are the standard ones, under the paper's threshold unless top-k is named.",
    ),
    CorpusTable(
        name="hgcn-table2",
        title="HGCN, Table 2: the corpora",
        datasets=CORPORA,
        counts=("train", "dev", "test", "labels", "labels a row", *_LENGTHS),
        paper={
            "semeval": (6839, 887, 3260, 8, 2.37, 499, 26, 32.08),
            "ren_cecps": (27_299, None, 7739, 11, 1.37, 36, 17, 16.42),
            "rcv1": (20_647, 3000, 783_144, 103, 3.20, 9380, 198, 259.06),
        },
        note="We count words between spaces. The paper's labels and lengths of SemEval and "
        "Ren_CECps appear to be swapped.",
    ),
    CorpusTable(
        name="hgcn-table3",
        title="HGCN, Table 3: labels a row",
        datasets=CORPORA,
        counts=(*(f"rows with {n}" for n in range(5)), "rows with 5 or more", "labels a row"),
        paper={
            "semeval": (293, 1481, 4491, 3459, 1073, 186, 2.37),
            "ren_cecps": (2755, 18_858, 11_417, 1815, 172, 21, 1.37),
            "rcv1": (0, 35_591, 203_030, 362_124, 85_527, 120_518, 3.20),
        },
    ),
    _scores(5, "SemEval", "semeval", [
        Line("NTUA-SLP", (0.5280, 0.7010, 0.5880)),
        Line("Transfer", (0.5510, None, None)),
        Line("BNet", (0.5640, 0.6920, 0.5900)),
        Line("TECap", (0.5760, 0.6820, None)),
        Line("Seq2Emo", (None, 0.7089, 0.5919)),
        Line("BERT+single", (0.6566, 0.8286, 0.7560), m.BERT_SINGLE),
        Line("BERT+multi", (0.5223, 0.6454, 0.4766), m.BERT_MULTI),
        Line("HGCN, top-k", (0.7200, 0.8203, 0.6954), HGCN, TOP_K),
        Line("HGCN, threshold", (0.7618, 0.8447, 0.7311), HGCN),
        CONTROL,
    ]),
    _scores(6, "Ren_CECps", "ren_cecps", [
        Line("CNN-CLR", (0.3868, 0.2889, None)),
        Line("RM-CNN", (0.4219, None, None)),
        Line("TECap", (0.4550, 0.5310, None)),
        Line("MN-NICER", (0.5520, None, None)),
        Line("BERT+single", (0.6268, 0.8508, 0.7665)),
        Line("BERT+multi", (0.5344, 0.6365, 0.4669), m.BERT_MULTI),
        Line("HGCN, top-k", (0.7136, 0.8614, 0.7565), HGCN, TOP_K),
        Line("HGCN, threshold", (0.7159, 0.8732, 0.7749), HGCN),
    ], "BERT+single is run on SemEval alone."),
    _scores(7, "RCV1-v2", "rcv1", [
        Line("LCo-BERT", (0.5672, 0.8137, 0.7696)),
        Line("CNN-RNN", (0.7120, 0.8490, None), m.CNN_RNN),
        Line("SGM", (None, 0.8780, None)),
        Line("CC-RNN", (0.7413, 0.8838, 0.6798)),
        Line("BERT+single", (0.4988, 0.9234, 0.8577)),
        Line("BERT+multi", (), m.BERT_MULTI),
        Line("HGCN, top-k", (0.8161, 0.9819, 0.9644), HGCN, TOP_K),
        Line("HGCN, threshold", (0.8349, 0.9835, 0.9676), HGCN),
    ], "BERT+single is run on SemEval alone."),
    _scores(8, "ablations on SemEval", "semeval", [
        Line("top-k, frozen, 1 layer", (0.6063, 0.7474, 0.5967), FROZEN_ONE_LAYER, TOP_K),
        Line("top-k, 1 layer", (0.7131, 0.8159, 0.6891), ONE_LAYER, TOP_K),
        Line("top-k, frozen, 2 layers", (0.6071, 0.7480, 0.5973), FROZEN, TOP_K),
        Line("top-k, 2 layers", (0.7200, 0.8203, 0.6954), HGCN, TOP_K),
        Line("threshold, 1 layer", (0.7605, 0.8260, 0.7035), ONE_LAYER),
        Line("threshold, 2 layers", (0.7618, 0.8447, 0.7311), HGCN),
        Line("threshold, 3 layers", (0.7470, 0.8090, 0.6793), THREE_LAYERS),
    ], "Both rules read the same runs, whose epoch is chosen under the threshold."),
    TokenWeights(
        name="hgcn-figure2",
        title="HGCN, Figure 2: token-label weights",
        datasets=("semeval", "ren_cecps"),
        lines=[OURS],
        note="The sentence is our own, since the corpora may not be passed on. Seed 0.",
    ),
    LabelMaps(
        name="hgcn-figure3",
        title="HGCN, Figure 3: label correlations",
        datasets=("semeval",),
        lines=[Line("BERT+multi", method=m.BERT_MULTI), OURS],
        panels=[
            ("HGCN", "correlation of gold labels"),
            ("BERT+multi", "correlation of predictions"),
            ("HGCN", "correlation of predictions"),
            ("HGCN", "cosine of label nodes"),
        ],
        note="Test split, seed 0. A label that is never predicted has no correlation.",
    ),
    LabelMaps(
        name="hgcn-figure4",
        title="HGCN, Figure 4: selected topics",
        datasets=("rcv1",),
        lines=[OURS],
        panels=[("HGCN", "correlation of predictions"), ("HGCN", "cosine of label nodes")],
        names=read_card("rcv1").descriptions,
        note="Test split, seed 0. A label that is never predicted has no correlation. Every label "
        "node takes in the same text, which on long texts can make them all point one way.",
    ),
]  # fmt: skip

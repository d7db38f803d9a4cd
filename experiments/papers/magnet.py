"""MAGNET's tables, figures and claims. The figures in them are quoted from the paper."""

from dataclasses import replace

from experiments.papers import methods as m
from experiments.papers.claims import Claim, Claims
from experiments.papers.figures import Bars, Curves
from experiments.papers.methods import Neural
from experiments.papers.tables import CorpusTable, Line, ScoreTable

MAGNET = Neural("magnet")
CONTROL = Line(
    "MAGNET without its graph",
    method=Neural("control", "experiments.baselines.controls:MagnetControl"),
)


def _variant(title: str, **settings: str) -> Line:
    [value] = settings.values()
    return Line(title, method=Neural(f"magnet-{value}", settings=settings))


BERT, GAT, XAVIER = (Line(title, method=MAGNET) for title in ("BERT", "GAT", "Xavier"))
GCN = _variant("GCN", graph="gcn")
COOCCURRENCE = _variant("co-occurrence", adjacency="cooccurrence")
IDENTITY = _variant("identity", adjacency="identity")
EMBEDDINGS = [
    _variant("random", embeddings="random"),
    _variant("word2vec", embeddings=m.WORD2VEC),
    _variant("GloVe", embeddings=m.GLOVE),
]

EXPERIMENTS = [
    Claims(
        name="magnet-claims",
        title="MAGNET's claims, on Reuters",
        datasets=("reuters",),
        claims=[
            Claim(
                "MAGNET beats the linear baselines",
                Line("MAGNET", method=MAGNET),
                [Line(method.key.upper(), method=method) for method in (m.SVM, m.LR, m.BR, m.CC)],
            ),
            Claim("GAT beats GCN by 4%", GAT, [GCN], margin=0.035),
            Claim(
                "A Xavier start beats co-occurrence and identity", XAVIER, [COOCCURRENCE, IDENTITY]
            ),
            Claim("BERT beats other embeddings", BERT, EMBEDDINGS),
            Claim("The graph helps at all", Line("MAGNET", method=MAGNET), [CONTROL]),
        ],
        note="4% is read as 0.035, the lesser of its two meanings: 4% of the paper's score. Where "
        "epochs are capped, a gap may only show which side learns sooner.",
    ),
    CorpusTable(
        name="magnet-table2",
        title="MAGNET, Table 2: the corpora",
        datasets=("reuters", "rcv1", "aapd", "slashdot", "toxic"),
        counts=("train", "test", "labels"),
        paper={
            "reuters": (8630, 2158, 90),
            "rcv1": (643_531, 160_883, 103),
            "aapd": (44_672, 11_168, 54),
            "slashdot": (19_258, 4814, 291),
            "toxic": (126_856, 31_714, 7),
        },
    ),
    ScoreTable(
        name="magnet-table3",
        title="MAGNET, Table 3: micro-F1",
        datasets=("reuters", "aapd", "slashdot", "toxic"),
        lines=[
            Line("BR", (0.878, 0.648, 0.486, 0.853), m.BR),
            Line("BR-support", (0.872, 0.682, 0.516, 0.874)),
            Line("CC", (0.879, 0.654, 0.480, 0.893), m.CC),
            Line("CNN", (0.863, 0.664, 0.512, 0.775), m.TEXT_CNN),
            Line("CNN-RNN", (0.855, 0.669, 0.530, 0.904), m.CNN_RNN),
            Line("MAGNET", (0.899, 0.696, 0.568, 0.930), MAGNET),
            Line("tuned SVM", method=m.SVM),
        ],
    ),
    ScoreTable(
        name="magnet-table4",
        title="MAGNET, Table 4: micro-F1",
        datasets=("rcv1",),
        repeated=True,
        lines=[
            Line("LR", [0.692], m.LR),
            Line("SVM", [0.691], m.SVM),
            Line("HSVM", [0.693], m.HSVM),
            Line("HLSTM", [0.673]),
            Line("RCNN", [0.686], m.RCNN),
            Line("XML-CNN", [0.695], m.XML_CNN),
            Line("HAN", [0.696], m.HAN),
            Line("Bi-BloSAN", [0.72]),
            Line("DCNN", [0.732]),
            Line("SGM+GE", [0.719]),
            Line("CAPSULE-B", [0.739]),
            Line("CDN-SVM", [0.738]),
            Line("HR-DGCNN", [0.761]),
            Line("TEXTCNN", [0.766], m.TEXT_CNN),
            Line("HE-AGCRCNN", [0.778]),
            Line("BP-MLL RAD", [0.780]),
            Line("HTrans", [0.805]),
            Line("BOW-CNN", [0.827]),
            Line("HiLAP", [0.833]),
            Line("BERT", [0.864], m.BERT_MULTI),
            Line("BERT + SGM", [0.846]),
            Line("FMP + LaMP", [0.877]),
            Line("MAGNET", [0.885], MAGNET),
            CONTROL,
        ],
        note="The last row is our control. The linear methods read whole texts and have no seed.",
    ),
    ScoreTable(
        name="magnet-table5",
        title="MAGNET, Table 5: Hamming loss",
        datasets=("rcv1", "aapd", "reuters", "slashdot", "toxic"),
        metrics=("hamming_loss",),
        digits=4,
        lines=[
            Line("BR", (0.0093, 0.0316, 0.0032, 0.052, 0.034), m.BR),
            Line("CC", (0.0089, 0.0306, 0.0031, 0.057, 0.030), m.CC),
            Line("CNN", (0.0084, 0.0287, 0.0033, 0.049, 0.039), m.TEXT_CNN),
            Line("CNN-RNN", (0.0086, 0.0282, 0.0037, 0.046, 0.025), m.CNN_RNN),
            Line("MAGNET", (0.0079, 0.0252, 0.0029, 0.039, 0.022), MAGNET),
        ],
    ),
    ScoreTable(
        name="magnet-adjacency",
        title="MAGNET, section 5.3.1: micro-F1 by the adjacency's start",
        datasets=("reuters",),
        lines=[
            replace(XAVIER, paper=[0.887]),
            replace(COOCCURRENCE, paper=[0.878]),
            replace(IDENTITY, paper=[0.865]),
        ],
        note="The paper does not say which corpus these figures are from.",
    ),
    Bars(
        name="magnet-figure2",
        title="MAGNET, Figure 2: embeddings",
        datasets=("reuters",),
        lines=[*EMBEDDINGS, BERT],
    ),
    Curves(
        name="magnet-figure3",
        title="MAGNET, Figure 3: embeddings, by epoch",
        datasets=("reuters",),
        lines=[*EMBEDDINGS, BERT],
    ),
    Curves(
        name="magnet-figure4",
        title="MAGNET, Figure 4: GAT against GCN",
        datasets=("reuters",),
        lines=[GAT, GCN],
    ),
]

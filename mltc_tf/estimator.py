"""The scikit-learn estimator behind `MagnetClassifier` and `HGCNClassifier`."""

import dataclasses
import inspect
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted

from mltc_tf.architecture import Architecture
from mltc_tf.corpus.corpus import Corpus, Row, SourceForm, Splits
from mltc_tf.errors import InputError
from mltc_tf.explain.page import Explanations
from mltc_tf.files.disk_list import chunks
from mltc_tf.label_forms import as_label_sets, as_texts, classes_of, in_form
from mltc_tf.limits import ROWS_AT_ONCE, require_few_enough
from mltc_tf.options import PRECISIONS
from mltc_tf.progress import shown_progress
from mltc_tf.saved.manifest import open_model_folder

if TYPE_CHECKING:
    from mltc_tf.saved.model import TrainedModel

_OWN_PARAMETERS = {"preset": "fast", "label_descriptions": None, "log_dir": None, "verbose": False}


class TextClassifier(BaseEstimator):
    """Takes `preset`, and any option of the architecture; one left at None has the preset's value.

    `label_descriptions` maps labels to plain words. `log_dir` is a folder for TensorBoard's logs,
    and `verbose` shows progress. After `fit`, `classes_` names the columns of `predict_proba`, and
    `validation_metrics_` scores the rows that were held out.
    """

    architecture: ClassVar[Architecture]
    preset: str
    label_descriptions: Mapping[Any, str] | None
    log_dir: str | Path | None
    verbose: bool

    def __init_subclass__(cls, architecture: Architecture | None = None, **kwargs: Any) -> None:
        """Gives the subclass the constructor from which scikit-learn reads its parameters."""
        super().__init_subclass__(**kwargs)
        if architecture is None:
            return
        cls.architecture = architecture
        defaults = _OWN_PARAMETERS | dict.fromkeys(cls._option_names())
        keyword = inspect.Parameter.KEYWORD_ONLY
        signature = inspect.Signature(
            [
                inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD),
                *(inspect.Parameter(n, keyword, default=value) for n, value in defaults.items()),
            ]
        )

        def __init__(self: TextClassifier, **parameters: Any) -> None:
            signature.bind(self, **parameters)
            self.__dict__.update(defaults | parameters)

        __init__.__signature__ = signature  # type: ignore[attr-defined]
        cls.__init__ = __init__  # type: ignore[method-assign, assignment]

    @classmethod
    def _option_names(cls) -> list[str]:
        return [field.name for field in dataclasses.fields(cls.architecture.options_type)]

    def fit(self, X: Any, y: Any, validation_data: tuple[Any, Any] | None = None) -> Self:
        """`X` holds texts, and `y` a list of labels for each, or a 0/1 matrix."""
        given = {n: _plain(v) for n in self._option_names() if (v := getattr(self, n)) is not None}
        options = self.architecture.options(self.preset, **given)
        corpus, labels, form = _corpus(X, y)
        if not corpus.label_counts() or not any(text.strip() for text in corpus.texts):
            raise InputError("There is nothing to learn: give some texts that have labels.")
        splits = Splits(
            train=corpus,
            validation=_corpus(*validation_data)[0] if validation_data else None,
            labels=labels,
            source=form,
            descriptions={str(k): v for k, v in (self.label_descriptions or {}).items()},
        )

        from mltc_tf.training.trainer import train

        folder = Path(self.log_dir) if self.log_dir else None
        with shown_progress(self.verbose):
            outcome = train(self.architecture, options, splits, folder)
        self.validation_metrics_ = outcome.scored["validation"].metrics
        return self._adopt(outcome.model)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Texts x `classes_`, from 0 to 1."""
        check_is_fitted(self)
        return self.model_.scores(self.model_.features(as_texts(X)))

    def predict(self, X: Any) -> Any:
        """In the form in which `fit` was given its labels."""
        check_is_fitted(self)
        model = self.model_
        parts = list(chunks(as_texts(X), ROWS_AT_ONCE)) or [[]]
        chosen = [csr_array(model.rule(model.scores(model.features(part)))) for part in parts]
        return in_form(vstack(chosen, format="csr"), model.labels, model.source, X)

    def score(self, X: Any, y: Any) -> float:
        """Micro-F1."""
        check_is_fitted(self)
        corpus, labels, form = _corpus(X, y)
        if form.container in ("array", "sparse"):  # their columns are `classes_`, in order
            if len(labels) != len(self.classes_):
                raise InputError(f"The matrix has {len(labels)} columns, not {len(self.classes_)}.")
            named = [tuple(self.model_.labels[int(n)] for n in row.labels) for row in corpus.rows]
            corpus = Corpus([r._replace(labels=x) for r, x in zip(corpus.rows, named, strict=True)])
        return self.model_.evaluate(corpus).metrics["micro_f1"]

    def explain(self, X: Any) -> Explanations:
        """The words that drove each label. A notebook shows the result as a page."""
        from mltc_tf.explain.explainer import explain

        check_is_fitted(self)
        rows = [Row(number, text) for number, text in enumerate(as_texts(X), 1)]
        return Explanations(explain(self.model_, rows), self.model_)

    def save(self, path: str | Path) -> None:
        from mltc_tf.saved.folder import save_model

        check_is_fitted(self)
        save_model(self.model_, Path(path))

    @classmethod
    def load(cls, path: str | Path, precision: str = "float32") -> Self:
        """From a saved model, or from the folder of a run. The encoder computes in `precision`."""
        if precision not in PRECISIONS:
            raise InputError(f"precision is {precision!r}. Choose one of {', '.join(PRECISIONS)}.")
        folder = open_model_folder(Path(path))
        if folder.manifest.architecture != cls.architecture.name:
            raise InputError(
                f"{path} holds a {folder.manifest.architecture} model, which {cls.__name__} cannot "
                "load. Use that architecture's classifier."
            )

        from mltc_tf.saved.folder import load_model

        model = load_model(folder, precision)
        preset = dataclasses.asdict(cls.architecture.options("fast"))
        changed = {k: v for k, v in dataclasses.asdict(model.options).items() if v != preset[k]}
        return cls(**changed)._adopt(model)

    def _adopt(self, model: "TrainedModel") -> Self:
        self.model_, self.classes_ = model, classes_of(model.labels, model.source)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model folder's files, so it opens wherever they do."""
        state = dict(super().__getstate__())
        if state.pop("model_", None):
            with tempfile.TemporaryDirectory() as scratch:
                self.save(folder := Path(scratch, "model"))
                files = filter(Path.is_file, folder.rglob("*"))
                state["_files"] = {f.relative_to(folder).as_posix(): f.read_bytes() for f in files}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        files = state.pop("_files", None)
        super().__setstate__(type(self)().get_params() | state)
        if files:
            with tempfile.TemporaryDirectory() as scratch:
                for name, content in files.items():
                    Path(scratch, name).parent.mkdir(exist_ok=True)
                    Path(scratch, name).write_bytes(content)
                self._adopt(self.load(scratch).model_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.classifier_tags = ClassifierTags(multi_label=True)
        # Scorers need a fitted classifier. Cross-validation asks before fitting, and would refuse
        # lists of names while it looked for a way to stratify them.
        tags.estimator_type = "classifier" if hasattr(self, "model_") else None
        return tags


def _corpus(X: Any, y: Any) -> tuple[Corpus, list[str], SourceForm]:
    texts, (label_sets, labels, form) = as_texts(X), as_label_sets(y)
    if len(texts) != len(label_sets):
        raise InputError(f"There are {len(texts)} texts, but labels for {len(label_sets)}.")
    require_few_enough(len(labels), "y")
    rows = [
        Row(n, text, found)
        for n, (text, found) in enumerate(zip(texts, label_sets, strict=True), 1)
    ]
    return Corpus(rows), labels, form


def _plain(value: Any) -> Any:
    """Parameter searches hand over NumPy's numbers, and people hand over paths."""
    if isinstance(value, np.generic):
        return value.item()
    return str(value) if isinstance(value, Path) else value

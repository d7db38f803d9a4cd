"""Our default encoder under Hugging Face's Trainer, and that model under ONNX Runtime in int8."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import BertForSequenceClassification as Classifier
from transformers import BertTokenizerFast, Trainer, TrainingArguments, set_seed

from experiments.benchmark.entry import Entry, Predictor, seconds_of, validation_f1
from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.encoder.batching import inference_batches, pad
from mltc_tf.encoder.language import AUTOMATIC
from mltc_tf.overlap import overlapped

_CHECKPOINT, _MAX_LENGTH, _BATCH_SIZE = AUTOMATIC["auto"][0], 128, 32
_CLASSIFIER_RATE = 5e-3
_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # three times as fast where there is hardware
_TRIAL_TEXTS = 300
Forward = Callable[[np.ndarray, np.ndarray], np.ndarray]  # from token ids and their mask to logits


def entries(splits: Splits, started: float, epochs: int, rate: float) -> Iterator[Entry]:
    assert splits.validation
    tokenizer = BertTokenizerFast.from_pretrained(_CHECKPOINT)
    with tempfile.TemporaryDirectory() as scratch:
        model, curve = _train(splits, tokenizer, epochs, rate, scratch)
        trained = time.perf_counter() - started
        quantized = _onnx_forwards(model, Path(scratch))
        converted = time.perf_counter() - started

    @torch.inference_mode()
    def in_torch(ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
        with torch.autocast("cpu", enabled=_BFLOAT16):
            return model(torch.tensor(ids), torch.tensor(mask)).logits.float().numpy()

    fastest = partial(_fastest, tokenizer, splits.validation.texts[:_TRIAL_TEXTS])
    details = {"bfloat16": _BFLOAT16, "validation_micro_f1_by_epoch": curve}
    yield Entry(name="hf", predict=fastest([in_torch]), training_seconds=trained, details=details)
    yield Entry(name="onnx", predict=fastest(quantized), training_seconds=converted)


def _train(
    splits: Splits, tokenizer: Any, epochs: int, rate: float, folder: str
) -> tuple[Any, list[float]]:
    """Beyond the usual recipe, the classifier starts at the labels' odds and has its own rate."""

    def examples(corpus: Any) -> list[dict[str, Any]]:
        marks = corpus.label_matrix(splits.labels).toarray()
        ids = _token_ids(tokenizer, corpus.texts)
        return [{"input_ids": x, "labels": y} for x, y in zip(ids, marks.tolist(), strict=True)]

    def metrics(found: Any) -> dict[str, float]:
        return {"f1": validation_f1(found.predictions, by_length)}

    assert splits.validation
    # Sorted by length beforehand, because the Trainer would shuffle them to group them.
    ordered = Corpus(sorted(splits.validation.rows, key=lambda row: len(row.text)))
    by_length = Splits(train=splits.train, validation=ordered, labels=splits.labels)
    set_seed(0)
    model = Classifier.from_pretrained(
        _CHECKPOINT, num_labels=len(splits.labels), problem_type="multi_label_classification"
    )
    shares = splits.train.label_matrix(splits.labels).mean(axis=0)
    model.classifier.bias.data = torch.logit(torch.tensor(shares).float(), 1e-5)
    rates = [
        {"params": model.bert.parameters(), "lr": rate},
        {"params": model.classifier.parameters(), "lr": _CLASSIFIER_RATE},
    ]
    arguments = TrainingArguments(
        folder,
        num_train_epochs=epochs,
        per_device_train_batch_size=_BATCH_SIZE,
        per_device_eval_batch_size=_BATCH_SIZE,
        warmup_ratio=0.1,
        group_by_length=True,
        bf16=_BFLOAT16,
        use_cpu=True,
        eval_strategy="epoch",
        save_strategy="best",
        save_only_model=True,
        metric_for_best_model="f1",
        load_best_model_at_end=True,
        report_to=[],
        disable_tqdm=True,
    )
    trainer = Trainer(
        model,
        arguments,
        train_dataset=examples(splits.train),
        eval_dataset=examples(ordered),
        processing_class=tokenizer,
        compute_metrics=metrics,
        optimizers=(torch.optim.AdamW(rates, fused=True), None),
    )
    trainer._get_eval_sampler = torch.utils.data.SequentialSampler
    trainer.train()
    curve = [step["eval_f1"] for step in trainer.state.log_history if "eval_f1" in step]
    return trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False).eval(), curve


def _onnx_forwards(model: Any, folder: Path) -> list[Forward]:
    """As exported and with fused attention, each quantized."""
    from onnx import TensorProto
    from onnxruntime import InferenceSession
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    plain, fused, small = (str(folder / f"{name}.onnx") for name in ("plain", "fused", "int8"))
    model.save_pretrained(folder / "model")
    traceable = Classifier.from_pretrained(folder / "model", attn_implementation="eager").eval()
    names, ones = ["ids", "mask"], torch.ones((2, 8), dtype=torch.int64)
    axes = {name: {0: "texts", 1: "positions"} for name in names}
    torch.onnx.export(
        traceable, (ones, ones), plain, input_names=names, dynamic_axes=axes, dynamo=False
    )
    sizes = model.config.num_attention_heads, model.config.hidden_size
    optimize_model(plain, "bert", *sizes).save_model_to_file(fused)

    def forward(source: str) -> Forward:
        quantize_dynamic(source, small, extra_options={"DefaultTensorType": TensorProto.FLOAT})
        session = InferenceSession(small)
        return lambda ids, mask: session.run(None, {"ids": ids, "mask": mask})[0]

    return [forward(plain), forward(fused)]


def _fastest(tokenizer: Any, texts: Sequence[str], forwards: Sequence[Forward]) -> Predictor:
    """Of several batch sizes, run one at a time or two at once as ours are."""
    ways: Iterator[Any] = product(forwards, (512, 1024, 4096), (map, overlapped))
    return min(
        (partial(_logits, tokenizer, *way) for way in ways), key=lambda way: seconds_of(way, texts)
    )


def _logits(
    tokenizer: Any, forward: Forward, batch_tokens: int, run: Callable, texts: Sequence[str]
) -> np.ndarray:
    ids = _token_ids(tokenizer, texts)

    def batch_logits(rows: np.ndarray) -> np.ndarray:
        return forward(*(part.astype(np.int64) for part in pad([ids[r] for r in rows]).values()))

    batches = inference_batches(np.array([*map(len, ids)]), batch_tokens)
    return np.concatenate([*run(batch_logits, batches)])[np.argsort(np.concatenate(batches))]


def _token_ids(tokenizer: Any, texts: Sequence[str]) -> list[Any]:
    return tokenizer(list(texts), truncation=True, max_length=_MAX_LENGTH).input_ids

import shutil

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from mltc_tf.corpus.corpus import Row
from mltc_tf.explain.__main__ import main
from mltc_tf.explain.deletion import deletion_weights, without
from mltc_tf.explain.explainer import explain
from mltc_tf.explain.explanation import Explanation
from mltc_tf.explain.keywords import keyword_errors
from mltc_tf.saved.folder import load_model
from mltc_tf.saved.manifest import open_model_folder
from mltc_tf.tokens.loading import load_tokenizer
from mltc_tf.tokens.words import find_words
from tests.helpers import ROOT, read_lines, run_command, write_lines


def test_offsets_are_right_for_accents_emoji_and_chinese(encoder):
    text = "😍 Cafe\u0301 déjà, unbelievablest  阴沉 cut\ud83d x\u200by"
    words = find_words(encoder.tokenizer, text)
    expected = [
        "😍",
        "Cafe\u0301",
        "déjà",
        ",",
        "unbelievablest",
        "阴",
        "沉",
        "cut",
        "\ud83d",
        "x\u200by",
    ]
    assert [text[start:end] for start, end in words.spans] == expected
    [ids] = encoder.tokenizer.tokenize([text]).token_ids
    pieces = [encoder.tokenizer.vocabulary[i] for i in ids[words.of_token == 4]]
    assert len(pieces) > 1 and "".join(pieces).replace("#", "") == "unbelievablest"
    assert set(ids[words.of_token == -1]) == {101, 102}


def test_sentencepiece_pieces_merge_into_words(tmp_path):
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    shutil.copy(hf_hub_download(name, "sentencepiece.bpe.model"), tmp_path)
    text = "😍 Déjà-vu unbelievablest!"
    spans = find_words(load_tokenizer(tmp_path, 32, 1), text).spans
    assert [text[start:end] for start, end in spans] == [
        "😍",
        "Déjà",
        "-",
        "vu",
        "unbelievablest",
        "!",
    ]


@pytest.mark.parametrize("filler", [3, 400])
def test_deletion_finds_the_weights_of_a_linear_model(filler):
    words = ["good", *(f"w{n}" for n in range(filler)), "bad", "Good"]
    text, calls = " ".join(words), []
    ends = np.cumsum([len(word) + 1 for word in words]) - 1
    spans = [(end - len(word), end) for word, end in zip(words, ends, strict=True)]

    def logits(texts):
        calls.extend(texts)
        return np.array([[3 * t.lower().count("good") - 2 * t.count("bad")] for t in texts], float)

    weights = deletion_weights(logits, text, spans)
    assert weights[:, 0].tolist() == [3, *[0] * filler, -2, 3]
    assert len(calls) <= 129


def test_the_right_word_is_named_for_the_right_label(either_run):
    [found] = explain(either_run[1].model, [Row(1, "hello , my password is wrong , send a refund")])
    assert found.words("login")[0]["word"] == "password"
    assert found.words("refund")[0]["word"] == "refund"
    assert found.heat.sum() == pytest.approx(1)


def test_the_words_and_the_markers_account_for_the_whole_logit(either_run):
    model, text = either_run[1].model, "Don't 😍 refund my unbelievablest parcel, 阴沉 refund it"
    [found], features = explain(model, [Row(1, text)]), model.features([text])
    [evidence] = model.network.token_evidence(features)
    markers = evidence.contributions[[0, -1]].sum(axis=0)
    rest = model.rule.blend(markers + model.network.head.bias, model.lexicon.arrays["bias"])
    assert 0.1 < model.rule.lexical_share < 0.9
    np.testing.assert_allclose(found.weights.sum(0) + rest, model.logits(features)[0], atol=1e-4)


def test_a_head_without_token_evidence_is_explained_by_deletion():
    model = load_model(open_model_folder(ROOT / "tests/released_models/v1-magnet-paper"))
    [found] = explain(model, [Row(1, "refund my orders")])
    whole, shorter = model.logits(model.features(["refund my orders", "my orders"]))
    assert abs(whole - shorter).max() > 1e-3
    np.testing.assert_allclose(found.weights[0], whole - shorter, atol=1e-5)


def test_deleting_the_top_words_costs_more_than_deleting_others(either_run, sample):
    model, random = either_run[1].model, np.random.default_rng(0)
    falls = []
    for found in explain(model, sample.test.rows[:30]):
        label = model.labels.index(found.leading_labels(1)[0])
        count = -(-len(found.spans) // 10)
        picks = np.argsort(-found.weights[:, label]), random.permutation(len(found.spans))
        texts = [without(found.text, [found.spans[i] for i in pick[:count]]) for pick in picks]
        falls.append(
            found.scores[model.labels[label]] - model.scores(model.features(texts))[:, label]
        )
    top, chance = np.mean(falls, axis=0)
    assert top > max(3 * chance, 0.1)


def test_keyword_mse_by_hand():
    heat = np.array([[0.5, 0], [0.25, 0.25]])
    found = Explanation(
        id=1,
        text="阴沉",
        labels=[],
        scores={"sorrow": 0.1, "joy": 0.1},
        spans=[(0, 1), (1, 2)],
        weights=heat,
        heat=heat,
    )
    ours, uniform = keyword_errors(found, {"阴沉": {"sorrow": 0.5}})
    assert (ours, uniform) == (2 * 0.25**2 / 4, 0.25**2)


def test_the_command_writes_a_line_per_text_and_the_keyword_mse(hgcn_run, tmp_path, capsys):
    rows = [
        {"id": "a", "text": "😍 refund me", "keywords": {"refund": {"refund": 1}}},
        {"text": ""},
    ]
    source, output = write_lines(tmp_path / "in.jsonl", rows), tmp_path / "out.jsonl"
    run_command(main, f"--model={hgcn_run[0]}", f"--input={source}", f"--output={output}")
    first, empty = read_lines(output)
    top = first["words"]["refund"][0]
    assert (first["id"], top["word"], top["start"], top["end"]) == ("a", "refund", 2, 8)
    assert (empty["id"], next(iter(empty["words"].values()))) == (2, [])
    assert "Keyword MSE over 1 texts" in capsys.readouterr().out

"""Sentence embeddings, through a tiny encoder that is built here, and a real one where the hub can be reached."""

import json
import pickle
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import Notes, refused, report, run, written
from numpy.testing import assert_allclose
from onnx import TensorProto, helper, numpy_helper

import slrlsf_cli as slr
from slrlsf_cli.encoders.finding import find_encoder
from slrlsf_cli.encoders.inference import SentenceEncoder

RNG = np.random.default_rng(0)
WORDS = ["".join(RNG.choice(list("abcdefghijklmnopqrstuvwxyz"), 8)) for _ in range(3000)]
VECTORS = RNG.standard_normal((len(WORDS), 6)).astype(np.float32)


def encoder(folder, vectors=VECTORS):
    """Each word's vector is a row of a table."""
    Path(folder).mkdir(exist_ok=True)
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])
    states = helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "tokens", 6])
    lookup = helper.make_node("Gather", ["table", "input_ids"], ["states"])
    graph = helper.make_graph([lookup], "lookup", [ids], [states], [numpy_helper.from_array(vectors, "table")])
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), f"{folder}/model.onnx"
    )
    model = {"type": "WordLevel", "vocab": {word: k for k, word in enumerate(WORDS)}, "unk_token": WORDS[0]}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": model}
    written(f"{folder}/tokenizer.json", json.dumps(tokenizer))
    return folder


def texts(name, n):
    """Too many different words for so few rows: only the encoder knows what they mean."""
    ids = RNG.integers(0, len(WORDS), (n, 5))
    lines = [f"{' '.join(WORDS[k] for k in own)},{int(VECTORS[own, 0].sum() > 0)}\n" for own in ids]
    return slr.read(written(name, "text,y\n" + "".join(lines)), labels="y")


@pytest.fixture(autouse=True)
def own_cache(here, monkeypatch):
    monkeypatch.setenv("SLRLSF_CACHE", str(here / "cache"))


def test_vectors_are_pooled_as_the_encoder_says():
    def vector(folder):
        ((_, found),) = SentenceEncoder(find_encoder(folder)).batches([f"{WORDS[3]} {WORDS[5]}"])
        return found[0]

    mean = VECTORS[[3, 5]].mean(axis=0)
    assert_allclose(vector(encoder("e")), mean / np.linalg.norm(mean), atol=1e-6)
    Path("e/1_Pooling").mkdir()
    written("e/1_Pooling/config.json", '{"pooling_mode_cls_token": true}')
    assert_allclose(vector("e"), VECTORS[3] / np.linalg.norm(VECTORS[3]), atol=1e-6)


def test_embeddings_help_and_the_model_insists_on_its_encoder():
    texts("train.csv", 300), texts("test.csv", 200)
    run("train", "train.csv", "--labels", "y", "--embed", encoder("e"), "-o", "m.npz")
    assert report("evaluate", "m.npz", "test.csv")["macro_auc"] > 0.97
    assert report("info", "m.npz")["encoder"]["digest"] == find_encoder("e").identity.digest
    shutil.move("e", "moved")
    assert "found no encoder" in refused("predict", "m.npz", "test.csv", "-o", "p.npz")
    run("predict", "m.npz", "test.csv", "--embed", "moved", "-o", "p.npz")
    encoder("e", VECTORS[::-1].copy())
    assert "another encoder" in refused("predict", "m.npz", "test.csv", "-o", "p.npz")
    model, test = slr.load_model("m.npz", embed="moved"), slr.read("test.csv", labels="y")
    assert_allclose(slr.Tagger(model).scores(test.features.texts("text")[7]), slr.load("p.npz").scores[7], atol=1e-5)
    assert_allclose(slr.predict(pickle.loads(pickle.dumps(model)), test).scores, slr.load("p.npz").scores)


def test_validation_drops_embeddings_that_only_add_noise():
    rng = np.random.default_rng(0)
    cues = rng.integers(0, 2, 600)
    y = np.where(rng.random(600) < 0.1, 1 - cues, cues)
    lines = [f"{' '.join(rng.choice(WORDS, 4))} {['no', 'yes'][cue]},{own}\n" for cue, own in zip(cues, y, strict=True)]
    data, notes = slr.read(written("in.csv", "text,y\n" + "".join(lines)), labels="y"), Notes()
    model = slr.train(data, embed=encoder("e"), monitor=notes)
    assert "no gain from embeddings" in notes.text
    assert not model.featuriser.embeddings


def test_vectors_are_cached_without_their_texts(monkeypatch):
    data = texts("train.csv", 100)
    first = slr.train(data, embed=encoder("e"))
    (path,) = Path("cache").rglob("*.sqlite")
    assert data.features.texts("text")[0].split()[0].encode() not in path.read_bytes()
    assert sqlite3.connect(path).execute("SELECT count(*) FROM vectors").fetchone() == (100,)
    with monkeypatch.context() as patch:
        patch.delattr(SentenceEncoder, "_vectors")
        assert np.array_equal(slr.train(data, embed="e").W, first.W)
    path.write_bytes(b"no database" * 100)
    assert np.array_equal(slr.train(data, embed="e", monitor=(notes := Notes())).W, first.W)
    assert "not cached" in notes.text


def test_what_is_no_encoder_is_refused():
    texts("in.csv", 50)
    written(f"{encoder('e')}/model.onnx", "no network")
    assert "does not work" in refused("train", "in.csv", "--labels", "y", "--embed", "e", "-o", "m.npz")
    assert "needs a column of text" in refused("train", "train.arff", "--embed", "e", "-o", "m.npz")


def test_a_real_encoder_knows_what_texts_mean():
    try:
        files = find_encoder("Xenova/all-MiniLM-L6-v2")
    except slr.InputError:
        pytest.skip("the hub cannot be reached")
    found = dict.fromkeys(range(3))
    for places, vectors in SentenceEncoder(files).batches(
        ["I want my money back", "please refund me", "the sky is blue"]
    ):
        found |= zip(places, vectors, strict=True)
    assert found[0] @ found[1] > 0.5 > 0.2 > found[0] @ found[2]

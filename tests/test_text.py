"""Text as a kind of column."""

import csv
import json
import uuid

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, Notes, refused, report, rows_of, run, sheet, written
from numpy.testing import assert_allclose
from scipy.special import expit

import slrlsf_cli as slr
from slrlsf_cli.data.kinds import decide_schema
from slrlsf_cli.estimator import SLRLSFClassifier
from slrlsf_cli.features.vocabulary import learn_words
from slrlsf_cli.numerics.parts import joined

pytestmark = pytest.mark.usefixtures("here")

TICKETS, NEW = SAMPLES / "tickets.csv", SAMPLES / "new-tickets.csv"
ROWS = rows_of(TICKETS)
TEXTS = [row["text"] for row in ROWS]
RNG = np.random.default_rng(0)


@pytest.fixture(scope="module")
def tickets():
    return slr.read(TICKETS, ids="id", tags="tags")


@pytest.fixture(scope="module")
def tagger(tickets):
    return slr.train(tickets)


def table(columns, name="in.csv", **options):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return slr.read(name, **{"labels": "y"} | options)


def held_out_auc(data):
    train, test = slr.split(data)
    return slr.evaluate(slr.train(train), test).metrics["macro_auc"]


def strings(alphabet, length, n=300, joiner=""):
    return [joiner.join(RNG.choice(list(alphabet), length)) for _ in range(n)]


def test_from_a_sheet_of_texts_to_tags():
    assert "read as text" in run("train", TICKETS, "--id", "id", "--tags", "tags", "-o", "m.npz").stderr
    written("new.csv", 'id,text\nn1,The INVOICES look wrong\nn2,"app crashed, want a refund"\nn3,\n')
    run("predict", "m.npz", "new.csv", "--as-tags", "-o", "tagged.csv")
    assert [list(row.values()) for row in rows_of("tagged.csv")][:2] == [
        ["n1", "The INVOICES look wrong", "billing"],
        ["n2", "app crashed, want a refund", "bug;refund"],
    ]


@pytest.mark.parametrize(("seed", "rate"), [(0, 0), (1, 0), (2, 0.5)])
def test_runs_of_characters_carry_a_tag_to_an_unseen_form_of_a_word(tickets, seed, rate):
    model = slr.train(slr.mask(tickets, rate), seed=seed)
    written("new.csv", "id,text\nn1,The INVOICES look wrong\nn2,invoiced\nn3,refunds\n")
    billing = slr.predict(model, slr.read("new.csv", like=model)).scores[:, list(model.labels).index("billing")]
    assert (billing > 0.5).tolist() == [True, True, False]


def test_a_row_of_many_tags_is_not_taken_for_the_header(tagger):
    written("new.csv", "id,text,tags\nn1,help me,bug;billing;refund;login;cancel\nn2,again,bug\n")
    assert slr.read("new.csv", like=tagger).n_rows == 2
    assert slr.read("new.csv", tags="tags", labels=tagger.labels).n_rows == 2


COLUMNS = {
    "text": [
        TEXTS[:300],
        TEXTS[:15] * 20,
        ["n/a"] * 280 + TEXTS[:20],
        [""] * 290 + TEXTS[:10],
        strings(["red", "blue", "wool", "silk", "hat", "scarf"], 2, joiner=" "),
        strings("我们的产品质量很好但是送货太慢了请退款", 12),
        strings("กขคงจฉชซญดตถทนบปผพ", 40),
        strings(["C", "c1ccccc1", "(=O)", "N", "O", "Cl"], 8),
        [f"{RNG.choice(['LMP', 'CHR', 'TBL'])}-{RNG.choice(['RED', 'OAK'])}-{k}" for k in RNG.permutation(300)],
        [""] * 299 + ["customer Jane Roe lives at 4 Elm Street"],
        [f"Disk check on host {k % 40} returned status {RNG.choice([200, 500])}" for k in range(300)],
        strings("😀😡👍👎🎉🔥", 5),
    ],
    "id": [
        [f"{RNG.choice(['BUG', 'OPS', 'WEB'])}-{1000 + k}" for k in range(300)],
        [f"data/{RNG.choice(['bug', 'billing'])}/{k:04}.txt" for k in range(300)],
        ["cus_" + key for key in strings("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 12)],
        [f"T-{k}" for k in range(300)],
        [f"Customer number {k} of ours" for k in range(300)],
        [str(uuid.UUID(bytes=RNG.bytes(16))) for _ in range(300)],
        [f"u_{RNG.bytes(4).hex()}" for _ in range(300)],
        strings("abcdefghijklmnopqrstuvwxyz0123456789", 9),
    ],
    "category": [
        ["New York", "San Jose", "Rio de Janeiro"] * 100,
        ["Strongly agree", "Agree", "Neither agree nor disagree", "Disagree", "Strongly disagree"] * 60,
        [f"Team {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"] * 15,
        [f"c{k % 100}" for k in range(300)],
    ],
    "date": [
        [f"Mon, {k % 28 + 1} March {1990 + k // 28} 10:00" for k in range(300)],
        *(
            pd.date_range("2019-01-01", periods=300, freq="53h").strftime(form).tolist()
            for form in ("%a %b %d %H:%M:%S +0000 %Y", "%A, %B %d, %Y at %I:%M %p", "%d/%b/%Y:%H:%M:%S", "%Y年%m月%d日")
        ),
    ],
}


@pytest.mark.parametrize(("kind", "k"), [(kind, k) for kind, own in COLUMNS.items() for k in range(len(own))])
def test_what_is_text(kind, k):
    data = table({"v": COLUMNS[kind][k], "y": [0, 1] * 150})
    assert decide_schema(data).by_name["v"].kind == kind
    slr.save(data, "again.arff")
    assert decide_schema(slr.read("again.arff")).by_name["v"].kind == kind


@pytest.mark.parametrize(("k", "part"), [(5, "退款"), (6, "กข"), (7, "Cl(=O)"), (8, "OAK")])
def test_scripts_without_spaces_and_codes_are_learned(k, part):
    y, plain = RNG.integers(0, 2, 300), [text.replace(part, "") for text in COLUMNS["text"][k]]
    texts = [text[:4] + part * int(own) + text[4:] for text, own in zip(plain, y, strict=True)]
    data = table({"v": texts, "y": y})
    assert held_out_auc(data) > 0.95
    model = slr.train(data)
    for found in (slr.explain(model, top=1), slr.explain_row(model, texts[y.argmax()], top=1)):
        (feature,) = found["labels"]["y"]["features"]
        assert set(feature["name"].removeprefix("v: ").strip("*[]").lower()) & set(part.lower())
        assert len(feature["name"]) <= 10


@pytest.mark.parametrize("respelled", [str.upper, lambda text: text.replace(" ", "  ") + " "])
def test_a_text_and_its_respelled_copy_stay_on_one_side(respelled):
    texts = [" ".join(strings("abcdefghijklmnop", 3, 6)) for _ in range(200)]
    train, test = slr.split(table({"v": [*texts, *map(respelled, texts)], "y": [0, 1] * 200}))
    sides = [{tuple(text.lower().split()) for text in side.features.texts("v")} for side in (train, test)]
    assert sides[0].isdisjoint(sides[1])


def test_half_an_emoji_is_text_too(tagger):
    written("new.jsonl", '{"text": "the app crashes \\ud83d now"}')
    assert slr.predict(tagger, slr.read("new.jsonl", like=tagger)).predictions[0, tagger.labels.index("bug")]


def test_text_and_ignore_override_the_guess():
    codes = [f"{RNG.choice([4711, 8150])}{k:03}" for k in range(300)]
    columns = {"code": codes, "note": TEXTS[:300], "y": [int(code[0] == "4") for code in codes]}
    data = table(columns)
    for model in (slr.train(data, text="code", ignore="note"), slr.train(table(columns, text="code", ignore="note"))):
        assert (model.schema.names("text"), model.schema.left_out) == (["code"], ["note"])
        assert slr.evaluate(model, data).metrics["macro_auc"] == 1
    assert "choose one" in refused("train", "in.csv", "--labels", "y", "--text", "code", "--id", "code", "-o", "m.npz")


def test_texts_numbers_and_categories_each_count():
    n = 600
    size, plan = RNG.lognormal(8, 2, n), RNG.choice(["free", "pro", "team"], n)
    title, body = (strings(["alpha", "beta", "gamma", "delta", "omega", "kappa"], k, n, " ") for k in (4, 5))
    labels = {
        "y1": size > 5000,
        "y2": plan == "pro",
        "y3": ["alpha" in text for text in title],
        "y4": ["alpha" in text for text in body],
    }
    train, test = slr.split(table({"size": size, "plan": plan, "title": title, "body": body} | labels, labels="y*"))
    assert min(own["auc"] for own in slr.evaluate(slr.train(train), test).per_label.values()) > 0.98


def test_features_are_as_documented():
    texts = ["Red apples, red APPLES", "red apple pie", "green apples!", "", "unique pie"]
    words, part = learn_words("t", texts)
    X = dict(zip(words.names, joined([part]).toarray().T, strict=True))
    rarity = lambda count: np.log(6 / (1 + count)) + 1  # noqa: E731
    assert {"t: red", "t: apples", "t: *pple*", "t: (start) red", "t: pie (end)"} <= X.keys()
    assert not any("uniq" in name or "green" in name for name in X)
    assert X["t: red"][0] / X["t: apples"][0] == pytest.approx(1)
    assert X["t: (start) red"][0] / X["t: red"][0] == pytest.approx(0.7 * rarity(2) / (np.sqrt(2) * rarity(2)))
    assert X["t: *pple*"][1] > 0, "a word of one row still counts through its runs"
    assert not any(own[3] for own in X.values())


def test_nothing_of_a_single_row_is_kept():
    data = table({"v": [*TEXTS[:99], "patient Zebulon zebulon's zebulonian Qwixotic"], "y": [0, 1] * 50})
    slr.save(slr.train(data), "m.npz")
    with np.load("m.npz") as archive:
        stored = "".join(str(archive[name].tolist()) for name in archive).lower()
    assert "invoice" in stored
    assert not any(part in stored for part in ("zebu", "ulon", "qwix", "atie"))


@pytest.mark.parametrize("k", [0, 5, 7])
def test_a_text_has_the_same_features_alone_and_in_any_batch(k):
    words, _ = learn_words("t", COLUMNS["text"][k])
    odd = ["", " ", "\0", "aaaa aaaa aaaaaaaaa", "Ｉ can’t sign­ in", "CCCCCCCC", "!!! ?", "退款退款"]
    texts = [*COLUMNS["text"][k][:30], *odd]
    whole = joined([words.matrix(texts, None)]).toarray()
    for text, expected in zip(texts, whole, strict=True):
        row = words.row(text)
        assert_allclose(np.bincount(row.places, row.values, words.width), expected, atol=1e-6)
        assert_allclose(joined([words.matrix([text], None)]).toarray()[0], expected, atol=1e-6)
    assert np.linalg.norm(joined([words.matrix([" ".join(texts) * 50], None)]).toarray()) < 3


def test_the_fit_to_text_is_optimal(tickets):
    model = slr.train(tickets, prior="flat", lambda1=0.1, lambda3=0.05, tol=1e-8)
    X = joined(model.featuriser.parts(tickets.features)).toarray()
    gradient = (X - X.mean(axis=0)).T @ (expit(X @ model.W + model.b) - (tickets.Y > 0)) + 0.1 * model.W
    assert np.abs(gradient + np.where(model.W, 0.05 * np.sign(model.W), np.clip(-gradient, -0.05, 0.05))).max() < 1e-5
    assert model.C is None


def test_a_rare_label_is_known_by_its_name():
    texts = [*TEXTS, "my warranty ran out", "is there a warranty on it", "about the warranty please"]
    rare = [0] * len(TEXTS) + [1] * 3
    scores = []
    for name in ("tag_warranty", "tag_other"):
        common = [int("bug" in row["tags"]) for row in ROWS] + [0] * 3
        model = slr.train(table({"v": texts, name: rare, "tag_bug": common}, labels="tag_*"), lambda1=1, lambda3=0.1)
        scores.append(slr.Tagger(model).scores("what does the warranty cover")[0])
    assert scores[0] > scores[1] + 0.2


def test_explain_names_words_and_a_rows_effects_add_up(tagger):
    slr.save(tagger, "m.npz")
    found = report("explain", "m.npz", "--label", "bug", "--top", 12)["labels"]["bug"]["features"]
    assert {"text: crashes", "text: freezes"} <= {item["name"] for item in found}
    row = rows_of(NEW)[2]
    why = report("explain", "m.npz", NEW, "--row", row["id"], "--top", 0)["labels"]
    assert list(why) == slr.Tagger(tagger).tags(row["text"]) != []
    for own in why.values():
        linear = own["intercept"] + sum(item["effect"] for item in own["features"])
        assert tagger.link.apply(np.array([[linear]]))[0, 0] == pytest.approx(own["score"], abs=1e-5)
        assert own["features"][0]["name"].removeprefix("text: ") in row["text"].lower()
    assert "by the id in 'id'" in refused("explain", "m.npz", NEW, "--row", 3)
    assert "both" in refused("explain", "m.npz", NEW)


def test_every_container_gives_the_same_model(tickets, tagger):
    frame = pd.DataFrame(ROWS)
    frame.to_json("t.jsonl", orient="records", lines=True)
    frame.to_excel("t.xlsx", index=False)
    frame.astype({"text": "category"}).to_parquet("t.parquet")
    slr.save(tickets, "t.arff")
    written("t.ft", "".join(f"__label__{r['tags'].replace(';', ' __label__')} {r['text']}\n" for r in ROWS))
    for name in ("t.jsonl", "t.xlsx", "t.parquet", "t.arff", "t.ft"):
        data = slr.read(name, **({} if name in ("t.arff", "t.ft") else {"tags": "tags"}))
        assert_allclose(slr.predict(slr.train(data), data).scores, slr.predict(tagger, tickets).scores, atol=1e-4)
    y = pd.DataFrame(tickets.Y > 0, columns=tickets.labels)
    classifier = SLRLSFClassifier().fit(frame[["text"]], y)
    assert_allclose(classifier.predict_proba(frame[["text"]]), slr.predict(tagger, tickets).scores, atol=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "slr-lsf"},
        {"method": "lsml"},
        {"kernel": "rbf"},
        {"scale": "none"},
        {"max_features": 30},
        {"lambda2": 1},
    ],
)
def test_other_options_take_text(tickets, options):
    train, test = slr.split(tickets)
    slr.save(slr.train(slr.mask(train, 0.3), **options), "m.npz")
    assert slr.evaluate(slr.load("m.npz"), test).metrics["average_precision"] > 0.9


def test_soft_labels_of_text_are_reused_and_bound_to_it(tickets):
    masked = slr.mask(tickets, 0.5)
    slr.save(slr.recover(masked), "soft.npz")
    assert np.array_equal(slr.train(masked, soft_labels=slr.load("soft.npz")).W, slr.train(masked).W)
    with pytest.raises(slr.InputError, match="other rows"):
        slr.train(masked.take_rows(np.arange(400)[::-1]), soft_labels=slr.load("soft.npz"))


def test_encoded_text_goes_to_a_format_of_numbers(tagger):
    run("convert", TICKETS, "--tags", "tags", "--encode", "-o", "t.mat")
    assert slr.read("t.mat").features.names == tagger.features


def test_text_without_a_shared_word_is_no_feature():
    with pytest.raises(slr.InputError, match="nothing that two rows share"):
        slr.train(sheet("v,a,b\nab cd,1,0\nef gh,0,1\nij kl,1,1\n"), monitor=Notes())


def test_a_damaged_vocabulary_is_refused(tagger):
    slr.save(tagger, "m.npz")
    with np.load("m.npz") as archive:
        arrays = dict(archive)
    meta = json.loads(arrays["meta"].item())
    meta["texts"][0]["words"].pop()
    np.savez("bad.npz", **arrays | {"meta": json.dumps(meta)})
    assert "damaged" in refused("predict", "bad.npz", NEW, "-o", "p.npz")


def test_a_cell_of_tags_is_no_header_for_a_model_whose_labels_were_columns(tickets):
    run("convert", TICKETS, "--id", "id", "--tags", "tags", "-o", "wide.csv")
    run("train", "wide.csv", "--id", "id", "--labels", ",".join(tickets.labels), "-o", "m.npz")
    written("new.csv", "id,text,tags\nn1,my invoice,bug;billing;refund;login;cancel\n")
    run("predict", "m.npz", "new.csv", "--as-tags", "-o", "tagged.csv")
    assert [row["tags_predicted"] for row in rows_of("tagged.csv")] == ["billing"]
    assert "without --as-tags" in refused("evaluate", "tagged.csv", "new.csv", "--tags", "tags")
    assert "train again with --ignore" in refused(
        "predict", "m.npz", written("bare.csv", "id,x\nn1,1\n"), "-o", "p.npz"
    )

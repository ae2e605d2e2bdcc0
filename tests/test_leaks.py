"""Ids, repeated rows, groups, time and the order of rows."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import Notes, refused, report, rows_of, run, written

import slrlsf_cli as slr
from slrlsf_cli.data.stratification import stratify

pytestmark = pytest.mark.usefixtures("here")

RNG = np.random.default_rng(0)


def noise(n=200, d=3, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((n, d)).round(3)).add_prefix("f")
    return frame.join(pd.DataFrame(rng.integers(0, 2, (n, 3))).add_prefix("tag_"))


def read(frame, **options):
    frame.to_csv("in.csv", index=False)
    return slr.read("in.csv", labels="tag_*", **options)


def sides(frame, name, *arguments, reading=(), **options):
    return [part.features.texts(name) for part in slr.split(read(frame, **dict(reading)), *arguments, **options)]


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("v", np.arange(300), True),
        ("v", 10**9 + 10 * np.arange(300), True),
        ("v", np.arange(10), True),
        ("v", np.arange(9), False),
        ("v", RNG.choice(2000, 300, replace=False), True),
        ("v", np.r_[np.arange(298), 5, np.nan], True),
        ("", np.tile(np.arange(100), 3), True),
        ("ticketId", RNG.choice(10**7, 300), True),
        ("paid", RNG.choice(10**7, 300), False),
        ("v", RNG.integers(0, 3000, 300), False),
        ("v", RNG.integers(18, 90, 300), False),
        ("v", np.tile(np.arange(24), 12), False),
        ("v", np.arange(300) + 0.5, False),
        ("index", RNG.integers(0, 5, 300), False),
    ],
)
def test_running_ids_are_no_features_in_any_order(name, values, is_id):
    frame = noise(len(values))
    frame.insert(0, name, values)
    name = name or "column1"
    for rows in (frame, frame.sample(frac=1, random_state=0), pd.concat([frame, frame])):
        notes = Notes()
        assert (name not in slr.train(read(rows), monitor=notes, lambda1=1, lambda3=0).features) == is_id
        assert ("`keep`" in notes.text) == is_id
    assert name in slr.train(read(frame), keep=name, lambda1=1, lambda3=0).features


def test_measurements_are_hardly_ever_taken_for_ids():
    rng = np.random.default_rng(1)
    X = (rng.standard_normal((150, 600)) * np.geomspace(10, 1e5, 600)).round()
    assert len(slr.train(slr.Dataset.from_arrays(X, X[:, :1] > 0), lambda1=1, lambda3=0).features) == 600


def test_repeated_rows_stay_together_whatever_their_ids_and_labels():
    frame = noise().sample(600, replace=True, random_state=0).reset_index(drop=True)
    frame = frame.assign(id=[f"r{k}" for k in range(600)], tag_0=np.arange(600) % 2)
    train, test = (set(map(tuple, side.features.without(["id"]).decoded())) for side in slr.split(read(frame)))
    assert not train & test
    assert len(sides(frame, "id")[1]) == 150
    run("split", "in.csv", "--labels", "tag_*", "--folds", 3, "-o", "p.csv")
    for k in (1, 2, 3):
        train, test = (
            {(row["f0"], row["f1"]) for row in rows_of(f"p-fold{k}-{side}.csv")} for side in ("train", "test")
        )
        assert not train & test


@pytest.mark.parametrize("linked", [False, True])
def test_rows_that_are_alike_by_nature_are_split_as_usual(linked):
    rng = np.random.default_rng(0)
    kind = rng.integers(0, 4 if linked else 30, 600)
    columns = {f"c{j}": [f"k{k}" for k in kind] for j in range(8 if linked else 1)}
    train, test = sides(noise(600, 0).assign(**columns), "c0")
    assert len(test) == 150
    assert set(test) <= set(train)


@pytest.mark.parametrize("grouped", [False, True])
def test_tuning_does_not_reward_memory(grouped):
    once = noise(100, 200)
    frame = pd.concat([once] * 4).assign(person=np.tile(np.arange(100) // 2, 4))
    frame["f0"] += grouped * np.arange(400) / 1000
    data = read(frame, **{"group": "person"} if grouped else {"ignore": "person"})
    scores = slr.predict(slr.train(data), read(noise(100, 200, seed=1))).scores
    assert np.abs(scores - 0.5).mean() < 0.1


def test_cv_keeps_groups_apart_and_out_of_the_features():
    frame = pd.concat([noise(40, 60)] * 8).assign(person=np.tile(np.arange(40), 8))
    frame["f0"] += np.arange(320) / 1000
    frame.to_csv("in.csv", index=False)
    figures = []
    for name, option in (("grouped.csv", "--group"), ("leaky.csv", "--ignore")):
        run("cv", "in.csv", "--labels", "tag_*", option, "person", "--folds", 4, "--jobs", 1, "-o", name)
        figures.append(pd.read_csv(name).micro_auc.mean())
    assert figures[0] < 0.65 < 0.95 < figures[1]
    assert "cannot be compared" in refused("compare", "grouped.csv", "leaky.csv")


@pytest.mark.parametrize("seed", range(20))
def test_folds_of_groups_are_whole_even_and_never_empty(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.geometric(rng.choice([0.02, 0.3]), rng.choice([4, 5, 80]))
    groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    for shares in ([1] * 4, [0.95, 0.05]):
        fold = stratify(rng.choice([-1, 1], (len(groups), 5)), shares, seed, groups)
        assert len(set(zip(groups, fold, strict=True))) == len(sizes)
        assert set(fold) == set(range(len(shares)))
        assert np.abs(np.bincount(fold) - np.divide(shares, sum(shares)) * len(fold)).max() <= sizes.max()


def test_groups_however_they_are_spelled_and_ids_that_repeat():
    frame = noise().assign(g=[f"{k % 10}{'.0' * (k > 99)}" for k in range(200)], id=[f"T{k % 120}" for k in range(200)])
    train, test = (set(map(float, side)) for side in sides(frame, "g", reading={"group": "g"}))
    assert not train & test
    assert slr.train(read(frame, group="g")).features == ["f0", "f1", "f2"]
    with pytest.raises(slr.InputError, match="most rows have no 'g'"):
        sides(frame.assign(g=frame.g.where(frame.index % 10 == 0)), "g", reading={"group": "g"})


def test_a_row_in_two_groups_joins_them_unless_that_joins_all():
    frame = noise(200).assign(site=np.arange(200) // 10)
    frame.iloc[10, :3] = frame.iloc[0, :3]
    for seed in range(8):
        _, test = sides(frame, "site", 0.5, seed=seed, reading={"group": "site"})
        assert ("0" in test) == ("1" in test)
    frame.iloc[::10, :3] = frame.iloc[0, :3].to_numpy()
    assert len(set(sides(frame, "site", reading={"group": "site"})[1])) == 5


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y %I:%M %p", "%d/%m/%y", "%y-%m-%d", "%d%m%Y", "%Y%m%d", "%b %d, %Y", "%s"]
)
def test_the_latest_rows_are_held_out(form):
    days = pd.Series(pd.date_range("2023-12-01", periods=100).repeat(2)).sample(frac=1, random_state=0)
    texts = [day.to_pydatetime().strftime(form) for day in days]
    _, test = sides(noise().assign(day=texts), "day", by="Day")
    assert test == [text for text, day in zip(texts, days, strict=True) if day >= days.quantile(0.75)]


@pytest.mark.parametrize(("days", "problem"), [(["1/2/24", "2/1/24"], "days from months"), (["1/2/24", ""], "row 2")])
def test_times_that_have_no_sure_order_are_refused(days, problem):
    with pytest.raises(slr.InputError, match=problem):
        sides(noise(8).assign(day=days * 4), "day", by="day")


@pytest.mark.parametrize("discrete", [False, True])
def test_a_row_keeps_its_side_as_the_file_grows(discrete):
    frame = noise(2000).assign(id=np.arange(2000))
    frame.iloc[1500:, :3] = frame.iloc[:500, :3].to_numpy()
    frame = frame.round() if discrete else frame
    early, late = (set(sides(frame[:n], "id", stable=True)[1]) for n in (600, 2000))
    assert early == {own for own in late if int(own) < 600}
    assert 400 < len(late) < 600
    assert discrete or all((str(k) in late) == (str(k + 1500) in late) for k in range(500))
    with pytest.raises(slr.InputError, match="`ids`"):
        sides(noise(), "f0", stable=True)


@pytest.mark.parametrize("ids", ["text", "numbers", "repeated", "none"])
def test_sorted_scores_are_matched_by_id_or_refused(ids):
    frame = noise(100)
    frame["tag_0"] = (frame.f0 > 0) * 1
    names = {
        "text": [f"r{k}" for k in range(100)],
        "numbers": np.arange(100) * 3,
        "repeated": ["r1", *(f"r{k}" for k in range(1, 100))],
    }
    (frame.assign(id=names[ids]) if ids in names else frame).to_csv("in.csv", index=False)
    run("train", "in.csv", "--labels", "tag_*", "-o", "model.npz")
    run("predict", "model.npz", "in.csv", "-o", "p.csv")
    expected = report("evaluate", "model.npz", "in.csv")["macro_auc"]
    assert report("evaluate", "p.csv", "in.csv")["macro_auc"] == expected
    scores = pd.read_csv("p.csv").sort_values("tag_0")
    for own in (scores, scores.drop(columns=scores.filter(like="_predicted").columns)):
        own.to_csv("sorted.csv", index=False)
        if ids == "repeated":
            assert "'r1' is repeated" in refused("evaluate", "sorted.csv", "in.csv")
        else:
            assert report("evaluate", "sorted.csv", "in.csv")["macro_auc"] == pytest.approx(expected)
    written("short.csv", "\n".join(Path("p.csv").read_text().splitlines()[:-1]))
    assert "slrlsf: in.csv" in refused("evaluate", "short.csv", "in.csv")


def test_soft_labels_in_csv_are_matched_by_id(masked):
    soft = slr.recover(masked)
    frame = pd.DataFrame(soft.R.astype(float), columns=soft.labels).assign(track=masked.features.texts("track"))
    frame[::-1].to_csv("soft.csv", index=False)
    slr.save(masked, "masked.arff")
    run("train", "masked.arff", "--soft-labels", "soft.csv", "-o", "model.npz")
    bare = slr.SoftLabels(soft.labels, soft.R)
    assert pytest.approx(slr.train(masked, soft_labels=bare).W, abs=1e-4) == slr.load("model.npz").W
    with pytest.raises(slr.InputError, match="finite"):
        slr.train(masked, soft_labels=replace(bare, R=soft.R * np.nan))


@pytest.mark.parametrize(
    ("in_runs", "options", "noted"), [(True, (), True), (True, ("--group", "who"), False), (False, (), False)]
)
def test_rows_that_look_grouped_are_pointed_out(in_runs, options, noted):
    people = [f"p{k // 10 if in_runs else k % 6}" for k in range(60)]
    written("in.csv", "who,x,a\n" + "".join(f"{who},{k * 0.37 % 1:.2f},{k % 2}\n" for k, who in enumerate(people)))
    messages = run("cv", "in.csv", "--labels", "a", "--folds", 2, "--jobs", 1, *options).stderr
    assert ("runs of 'who'" in messages) == noted

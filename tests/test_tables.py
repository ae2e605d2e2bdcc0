"""Ordinary tables: blanks, tails, amounts, categories and dates."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import Notes
from numpy.testing import assert_allclose

import slrlsf_cli as slr
from slrlsf_cli.data.cycles import usable_cycles
from slrlsf_cli.features.curves import fit_curves

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def noise(rng, n, d=3):
    return pd.DataFrame(rng.standard_normal((n, d))).add_prefix("f")


def read(frame, like=None, **options):
    frame.to_csv("in.csv", index=False)
    return slr.read("in.csv", like=like) if like else slr.read("in.csv", labels="y*", **options)


def scores(model, frame):
    return slr.predict(model, read(frame, model)).scores


def held_out(frame, metric="micro_f1"):
    train, test = slr.split(read(frame))
    return slr.evaluate(slr.train(train), test).metrics[metric]


@pytest.mark.parametrize("seed", range(20))
def test_a_curve_rises_and_gives_a_standard_scale(seed):
    rng = np.random.default_rng(seed)
    values = [rng.normal(5, 2, 900), rng.lognormal(0, 3, 900), rng.poisson(1, 900), rng.random(900) ** 9][
        seed % 4
    ] * 1.0
    values[rng.random(900) < [0, 0.6][seed % 3 == 0]] = 0
    curves = fit_curves(np.where(rng.random(900) < 0.1, np.nan, values)[None])
    assert (np.diff(curves.knots) >= 0).all() and (np.diff(curves.levels) >= 0).all()
    levels = curves.apply(values[None].copy())
    assert abs(levels.mean()) < 0.15 and 0.8 < levels.std() < 1.2
    assert curves.apply(np.array([[values.max() + 1]])) > levels.max()


@pytest.mark.parametrize("share_blank", [0, 0.002, 0.4])
def test_a_blank_amount_is_no_top_value(rng, share_blank):
    frame = noise(rng, 2000).assign(amount=rng.lognormal(3, 2.5, 2000))
    frame["y"] = 1 * (frame.amount > frame.amount.quantile(0.8))
    model = slr.train(read(frame.assign(amount=frame.amount.mask(rng.random(2000) < share_blank))))
    assert scores(model, frame.assign(amount=np.nan)).mean() < 0.3


def test_a_blank_among_words_or_categories_is_neutral_too(rng):
    frame = pd.DataFrame(rng.poisson(0.1, (2000, 80))).add_prefix("w")
    frame = frame.assign(flag=1 * (rng.random(2000) < 0.2), k=rng.choice(list("abc"), 2000, p=[0.9, 0.05, 0.05]))
    model = slr.train(read(frame.assign(y0=frame.flag, y1=1 * (frame.w0 > 0), y2=1 * (frame.k != "a"))))
    for k in ("", "new"):
        assert scores(model, frame.assign(flag=np.nan, w0=np.nan, k=k)).mean(axis=0).max() < 0.25


@pytest.mark.parametrize("kind", ["number", "category", "two values"])
def test_blankness_is_learned_where_it_tells(rng, kind):
    cells = {
        "number": rng.random(600),
        "category": rng.choice(list("abc"), 600),
        "two values": rng.choice(["u", "v"], 600),
    }
    frame = noise(rng, 600).assign(v=cells[kind], y=rng.integers(0, 2, 600))
    frame["v"] = frame.v.mask(frame.y > 0)
    assert held_out(frame) > 0.97
    model = slr.train(read(frame))
    assert slr.explain(model, top=1)["labels"]["y"]["features"][0]["name"] == "v (blank)"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("share", [0.9, 0.985])
def test_a_rule_on_either_tail(rng, sign, share):
    amount = rng.lognormal(3, 2.5, 6000)
    assert held_out(noise(rng, 6000).assign(amount=sign * amount, y=1 * (amount > np.quantile(amount, share)))) > 0.85


def test_values_beyond_the_training_range_keep_their_order(rng):
    frame, later = noise(rng, 600), noise(rng, 400) + np.array([10, 10, 0])
    model = slr.train(read(frame.assign(y=1 * (frame.f0 > frame.f1))))
    assert ((scores(model, later)[:, 0] > 0.5) == (later.f0 > later.f1)).mean() > 0.8


@pytest.mark.parametrize("width", [6, 39, 41, 300])
def test_amounts_that_are_mostly_zero_keep_their_size(rng, width):
    spend = np.where(rng.random((3000, width)) < 0.2, rng.uniform(1, 200, (3000, width)), 0).round(2)
    frame = pd.DataFrame(spend).add_prefix("spend").assign(y0=1 * (spend[:, 0] > 100), y1=1 * (spend[:, 1] > 50))
    assert held_out(frame) > 0.95


def test_a_wide_category_leaves_the_other_columns_alone(rng):
    frame = noise(rng, 3000).assign(fee=np.where(rng.random(3000) < 0.2, rng.uniform(1, 200, 3000), 0))
    frame = frame.assign(customer=[f"c{k}" for k in rng.integers(0, 400, 3000)], y0=1 * (frame.fee > 100))
    assert held_out(frame.assign(y1=1 * (frame.f0 > 0))) > 0.95


def test_the_size_of_a_bag_of_words_is_kept(rng):
    counts = rng.poisson(rng.uniform(0.02, 0.3, (1500, 1)), (1500, 100))
    data = slr.Dataset.from_arrays(counts, counts.sum(axis=1, keepdims=True) > 16)
    assert slr.evaluate(slr.train(data), data).metrics["micro_f1"] > 0.97


def test_new_categories_cost_no_more_than_known_ones(rng):
    frame = noise(rng, 4000).assign(customer=[f"c{k}" for k in rng.integers(0, 1000, 4000)])
    model, peaks = slr.train(read(frame.assign(y=1 * (frame.f0 > 0)))), []
    for cells in (frame.customer, "new" + frame.customer, ""):
        data = read(frame.assign(customer=cells), model)
        tracemalloc.start()
        slr.predict(model, data)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert max(peaks) < 1.5 * peaks[0]


def moments(rng, days, n=1500):
    return pd.Series(pd.Timestamp("2021-03-01") + pd.to_timedelta(rng.random(n) * days, "D")).dt.floor("min")


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%Y-%m-%dT%H:%M:%S+09:00"])
def test_dates_give_their_cycles(rng, form):
    when = moments(rng, 1000)
    rules = {"y0": when.dt.day_of_week > 4, "y1": when.dt.hour < 6, "y2": when.dt.month == 12}
    frame = pd.DataFrame({"when": when.dt.strftime(form)} | rules)
    model = slr.train(read(frame))
    assert slr.explain(model, top=1)["labels"]["y2"]["features"][0]["name"] == "when: December"
    later = when + pd.Timedelta(3640, "D")
    expected = np.column_stack([later.dt.day_of_week > 4, later.dt.hour < 6, later.dt.month == 12])
    for cells in (later.dt.strftime(form), later):
        found = scores(model, pd.DataFrame({"when": cells}))
        assert np.array_equal(found > 0.5, expected)
    assert_allclose(slr.Tagger(model).scores({"when": later[3]}), found[3], atol=1e-5)


@pytest.mark.parametrize(("days", "cycles"), [(1, set()), (5, {"hour"}), (400, {"hour", "weekday"})])
def test_the_running_date_is_no_feature(rng, days, cycles):
    when = moments(rng, days)
    frame = noise(rng, 1500).assign(when=when, y=1 * (when > when.median()))
    assert set(slr.train(read(frame)).schema.by_name["when"].values[1:]) == cycles
    assert held_out(frame, "macro_auc") < 0.7


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y-%m", "%b %Y", "%m/%Y"])
def test_nor_is_it_as_a_number_or_a_month(rng, form):
    when = moments(rng, 400)
    frame = noise(rng, 1500).assign(when=when.dt.strftime(form), y=1 * (when > when.median()))
    assert held_out(frame, "macro_auc") < 0.6
    assert slr.train(read(frame)).schema.by_name["when"].values[1:] == ("weekday",) * ("d" in form)


def test_a_long_regular_series_keeps_its_hour():
    texts = pd.date_range("2020-01-01", periods=47_000, freq="h").strftime("%Y-%m-%d %H:%M").tolist()
    assert usable_cycles(texts, None) == ("", "hour", "weekday", "month")


def test_dates_in_the_other_order_are_refused(rng):
    when = moments(rng, 100)
    model = slr.train(read(pd.DataFrame({"when": when.dt.strftime("%d/%m/%Y"), "y": when.dt.day_of_week > 4})))
    with pytest.raises(slr.InputError, match="order dmy"):
        scores(model, pd.DataFrame({"when": when.dt.strftime("%m/%d/%Y")}))


def test_a_date_in_doubt_is_refused_and_a_word_is_unknown(rng):
    when = moments(rng, 100).dt.floor("D")
    model = slr.train(read(noise(rng, 1500).assign(when=when, y=1 * (when.dt.day_of_week > 4))))
    with pytest.raises(slr.InputError, match="days from months"):
        scores(model, noise(rng, 1).assign(when="03/04/2022"))
    data, notes = read(noise(rng, 2).assign(when=["23/04/2022", "soon"]), model), Notes()
    assert slr.predict(model, data, monitor=notes).predictions[0, 0]
    assert "'soon'" in notes.text


def test_copies_that_differ_in_their_dates_stay_on_one_side(rng):
    frame = pd.concat([noise(rng, 200)] * 2).assign(when=moments(rng, 100, 400).to_numpy(), y=[0, 1] * 200)
    train, test = slr.split(read(frame))
    assert set(train.features.column("f0")).isdisjoint(test.features.column("f0"))

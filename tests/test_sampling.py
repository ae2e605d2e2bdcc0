"""Masks and splits."""

import numpy as np
import pytest
from helpers import content

import slrlsf_cli as slr
from slrlsf_cli.data.stratification import stratify


def test_uniform_masks_hide_the_exact_share_of_known_entries_and_are_nested(tracks, masked):
    assert (masked.Y == 0).mean() == pytest.approx(0.4)
    assert ((masked.Y == 0) | (masked.Y == tracks.Y)).all()
    assert not slr.mask(tracks, 0.6).Y[masked.Y == 0].any()
    assert (slr.mask(masked, 0.5).Y == 0).mean() == pytest.approx(0.7)
    assert (slr.mask(tracks, 0.4, seed=1).Y != masked.Y).any()


def test_stratified_masks_keep_each_class_and_one_positive(tracks):
    for sign in (1, -1):
        kept = (sign == slr.mask(tracks, 0.3, scheme="stratified").Y).sum(axis=0)
        assert kept == pytest.approx(0.7 * (sign == tracks.Y).sum(axis=0), abs=0.51)
    assert (slr.mask(tracks, 1, scheme="stratified").Y > 0).sum(axis=0).tolist() == [1] * 6


def test_the_positives_scheme_leaves_only_positives(tracks):
    Y = slr.mask(tracks, 0.25, scheme="positives").Y
    assert Y.min() == 0
    assert Y.sum() == pytest.approx(0.75 * (tracks.Y > 0).sum(), abs=0.51)


@pytest.mark.parametrize("seed", range(5))
def test_stratification_shares_out_rare_labels_in_folds_of_exact_size(seed):
    present = np.random.default_rng(seed).random((503, 12)) < np.geomspace(0.01, 0.3, 12)
    fold = stratify(2 * present - 1, [1] * 5, seed)
    assert set(np.bincount(fold)) == {100, 101}
    counts = np.array([present[fold == k].sum(axis=0) for k in range(5)])
    assert np.ptp(counts, axis=0).max() <= 3
    assert np.ptp(counts[:, 0]) <= 1


def test_a_split_is_a_seeded_partition(tracks):
    train, test = slr.split(tracks, 0.3)
    assert (train.n_rows, test.n_rows) == (280, 120)
    assert sorted(content(train)[1] + content(test)[1]) == content(tracks)[1]
    assert content(slr.split(tracks, 0.3)[1]) == content(test) != content(slr.split(tracks, 0.3, seed=1)[1])

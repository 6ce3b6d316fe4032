import pytest

from discviz.analysis.curves import point, sliders, stops
from discviz.analysis.tuning import tune
from discviz.base.errors import Cancelled, DiscvizError
from discviz.decoding.settings import Settings
from tests.analysis.helpers import case, decoded, noisy_cases, scores
from tests.notation import dialogue


def game(name, second_parent):
    """Whether the link that scores 0.42 is gold decides which threshold suits the game."""
    gold = dialogue("ABC", "0>1 1>2" + " 0>2" * second_parent, name)
    return case(gold, table=scores(3, {(0, 1): 0.9, (1, 2): 0.9, (0, 2): 0.42}))


def test_a_setting_that_suits_every_game_gains_on_unseen_ones():
    found = tune(decoded([game(name, True) for name in "abcd"], Settings()), only=["threshold"])
    assert found.settings.threshold < 0.42
    assert found.unseen["link"][:2] == pytest.approx((0.8, 1))


def test_a_setting_that_suits_only_the_seen_game_shows_a_loss():
    found = tune(decoded([game("a", True), game("b", False)], Settings()), only=["threshold"])
    assert found.in_sample["link"] > found.unseen["link"].first > found.unseen["link"].second


def test_a_full_search_never_ends_below_its_start():
    found = tune(decoded(noisy_cases(games=2, each=2, size=5), Settings(threshold=0.1)), "link")
    assert found.changes
    assert found.in_sample["link"] > found.unseen["link"].first


def test_a_search_can_be_cancelled():
    def stop(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        tune(decoded(noisy_cases(), Settings()), progress=stop)


@pytest.mark.parametrize(
    ("games", "settings", "only", "cause"),
    [
        ("a", Settings(), [], "two annotated games"),
        ("ab", Settings(decoder="last"), [], "no setting to tune"),
        ("ab", Settings(), ["speed"], "cannot tune 'speed'"),
    ],
)
def test_a_pointless_search_is_refused(games, settings, only, cause):
    with pytest.raises(DiscvizError, match=cause):
        tune(decoded([game(name, True) for name in games], settings), only=only)


def test_recall_falls_along_the_thresholds_curve():
    run = decoded(noisy_cases(), Settings())
    recalls = [point(run, "threshold", value).counts.link.recall for value in stops("threshold")]
    assert recalls == sorted(recalls, reverse=True)
    assert recalls[0] == 1 > recalls[-1]


def test_only_sliders_that_the_decoder_reads_have_curves():
    assert sliders(Settings(decoder="mst")) == ["window"]
    assert "threshold" not in sliders(Settings(objective="paper"))
    assert stops("max_in") == [1, 2, 3, 4, 5, 6, None]

import json
import pickle
from dataclasses import fields

import pytest

from discviz.base.errors import DiscvizError
from discviz.decoding.presets import preset
from discviz.decoding.settings import SPEC_BY_NAME, SPECS, Settings, applies


def test_every_setting_is_described():
    assert {"rules", *(spec.name for spec in SPECS)} == {field.name for field in fields(Settings)}


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.name)
def test_every_stop_of_a_control_survives_text_and_json(spec):
    for value in spec.stops():
        settings = Settings().with_values({spec.name: value})
        assert Settings().with_text([settings.text(spec.name)]) == settings
        assert Settings.from_data(json.loads(json.dumps(settings.as_data()))) == settings


def test_a_sliders_stops_are_round_and_end_in_no_limit():
    stops = SPEC_BY_NAME["density"].stops()
    assert (stops[:4], stops[-2:]) == ((1.0, 1.05, 1.1, 1.15), (3.0, None))


def test_settings_are_read_as_people_type_them():
    typed = preset("paper").with_text([" Max-Out = 3 ", "chain=OFF", "density=None", "window=5.0"])
    assert (typed.max_out, typed.chain, typed.density, typed.window) == (3, False, None, 5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("max_out", "NAME=VALUE"),
        ("maxout=3", "no setting is called 'maxout'"),
        ("max_out=2.5", "whole number"),
        ("max_out=-1", "from 0"),
        ("window=0", "from 1"),
        ("threshold=nan", "from 0 to 1"),
        ("threshold=none", "from 0 to 1"),
        ("density=inf", "or none"),
        ("chain=2", "on or off"),
        ("right_frontier=on", "off, plain, threaded"),
    ],
)
def test_a_bad_setting_is_refused_with_what_would_do(change, cause):
    with pytest.raises(DiscvizError, match=cause):
        Settings().with_text([change])


@pytest.mark.parametrize("data", [[], {"turn": 1}, {"max_out": True}, {"decoder": []}, {"x": 1}])
def test_bad_stored_settings_are_refused(data):
    with pytest.raises(DiscvizError):
        Settings.from_data(data)


def test_settings_are_pickled_and_hashed_by_value_even_after_use():
    used = preset("paper", "full")
    assert used.effects.max_out == 6
    assert {pickle.loads(pickle.dumps(used))} == {Settings.from_data(used.as_data())}


def test_settings_are_described_in_the_order_that_stored_records_use():
    assert preset("paper", "full").with_text(["window=5", "max_in=2"]).describe() == (
        "ilp, objective=paper, density=1.4, extra_links=4, max_out=6, max_in=2, window=5, "
        "turn=on, chain=on, single_root=on, right_frontier=off"
    )


def test_only_settings_that_the_decoder_reads_are_described():
    assert preset("paper", "head", "mst").describe() == "mst, turn=on, scoring=joint"
    assert not applies("threshold", preset("paper"))


def test_the_paper_preset_has_the_papers_values():
    found = [preset("paper", name) for name in ("head", "partial", "full")]
    limits = [(settings.density, settings.extra_links, settings.max_out) for settings in found]
    assert limits == [(1.0, None, 6), (1.2, None, 6), (1.4, 4, 6)]


def test_astar_starts_under_the_plain_frontier():
    assert preset("best", "head", "astar").right_frontier == "plain"

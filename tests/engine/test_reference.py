"""The engine against values that it did not produce."""

from fractions import Fraction

import pytest

from analyzer import Rules, analyze, analyze_hand, dealer_outcomes, exact_ev
from tests.cases import VALUES, game_of


def cases(section):
    return pytest.mark.parametrize("case", VALUES[section]["cases"])


@cases("switch")
def test_switch_games(case):
    result = analyze(*game_of(case))
    assert result.ev == pytest.approx(case["ev"], abs=1e-12)
    assert result.switch_rate == pytest.approx(case["switch_rate"], abs=1e-9)


@cases("classic")
def test_classic_games_match_farmers_analyzer(case):
    assert analyze(*game_of(case)).ev == pytest.approx(case["ev"], abs=1e-12)


@cases("tiny_shoes")
def test_tiny_shoes_match_rounds_dealt_card_by_card(case):
    result = analyze(*game_of(case))
    assert result.ev == pytest.approx(case["ev"], abs=1e-12)
    assert result.mean_wager == pytest.approx(case["mean_wager"], abs=1e-12)
    assert exact_ev(*game_of(case)) == Fraction(case["ev_exact"])


@cases("deals")
def test_deals(case):
    values = analyze_hand(game_of(case)[0], case["dealt"], case["up"])
    assert values.keep == pytest.approx(case["keep"], abs=1e-12)
    assert values.switch == pytest.approx(case["switch"], abs=1e-12)
    for hand, expected in zip(values.hands, case["hands"], strict=True):
        assert hand.actions == pytest.approx(expected, abs=1e-12)


def test_published_chance_of_a_dealer_22():
    published = VALUES["published"]["dealer_22_six_decks"]["hits_soft_17"]
    assert round(dealer_outcomes(Rules()).overall["22"], 6) == published


def test_the_figure_published_for_22_when_standing_on_soft_17_is_the_chance_of_21():
    six_decks = VALUES["published"]["dealer_22_six_decks"]["stands_on_soft_17"]
    # The other deck counts are from the same table.
    for decks, published in {1: 0.073630, 2: 0.073168, 6: six_decks, 8: 0.072838}.items():
        chances = dealer_outcomes(Rules(dealer_hits_soft_17=False, decks=decks)).overall
        assert round(chances["21"], 6) == published
        assert round(chances["22"], 6) < published


def test_mean_wager_is_within_the_simulated_figures_error():
    estimate, error = VALUES["simulated"]["mean_wager"]
    assert abs(analyze(Rules()).mean_wager - estimate) < 4 * error

"""The folder that `bjswitch chart` writes."""

import json
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest

from analyzer import Chart, Rules, Shoe, SwitchTable, analyze, analyze_hand
from analyzer.cli.main import main
from analyzer.engine.evaluator import Choices, Evaluator
from analyzer.game import hands
from analyzer.game.cards import RANK_NAMES, parse_ranks
from analyzer.game.playbook import HandPlay

CURRENCY = "=1+1 <script> $x$"
RULES = Rules(switched_blackjack="21", surrender="late", currency=CURRENCY)
SHOE = Shoe((4, 0, 3, 0, 4, 4, 0, 5, 0, 12))
GAME = [
    *("--set", "switched_blackjack=21", "--set", "surrender=late", "--set", f"currency={CURRENCY}"),
    *("--shoe", ",".join(map(str, SHOE.counts))),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chart")
    with pytest.raises(SystemExit, match="0"):
        main(["chart", *GAME, "--out", str(folder), "--full"])
    return folder


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_each_table_reads_back_and_earns_what_it_states(folder, kind):
    stated = json.loads((folder / "strategy.json").read_text())
    chart = Chart.load(folder / f"strategy.{kind}")
    assert analyze(RULES, SHOE, chart=chart).ev == stated["ev"]
    for name in ("values", "points"):
        table, aid = SwitchTable.load(folder / f"switch-{name}.{kind}"), stated[f"switch_{name}"]
        assert analyze(RULES, SHOE, switch_table=table).ev == aid["ev"] <= stated["optimal_ev"]
        assert analyze(RULES, SHOE, chart=chart, switch_table=table).ev == aid["ev_with_chart"]
    assert {entry for row in table.entries.values() for entry in row} <= set(range(10))


def test_the_deals_and_actions_are_those_of_the_hand_command(folder):
    deals = pd.read_csv(folder / "deals.csv")
    actions = pd.read_csv(folder / "actions.csv").set_index(["hand", "other", "up", "switched"])
    assert deals.probability.sum() == pytest.approx(1, abs=1e-12)
    for deal in deals.sample(25, random_state=1).itertuples():
        values = analyze_hand(RULES, [deal.dealt1, deal.dealt2], deal.up, SHOE)
        assert (deal.keep, deal.switch) == pytest.approx((values.keep, values.switch), abs=1e-12)
        assert (deal.decision, deal.insure) == (values.best, values.insure)
        for key, hand in (
            ((deal.kept1, deal.kept2, deal.up, False), values.hands[0]),
            ((deal.switched1, deal.switched2, deal.up, True), values.switched_hands[0]),
        ):
            rows = actions[actions.index.isin([key])].set_index("action")
            assert rows.value.to_dict() == pytest.approx(hand.actions, abs=1e-12)
            assert list(rows.index[rows.best]) == [hand.best]


def test_the_full_strategy_played_back_is_optimal(folder):
    evaluator = Evaluator.of(RULES, SHOE)
    first, after_split, hits = map(np.zeros_like, evaluator.solve().playbook.hands)
    rows = pd.read_csv(folder / "full-strategy.csv", dtype=str)
    number = {name: hands.hand_index(parse_ranks(name)) for name in {*rows.hand, *rows.other}}
    for name, other, origin, *letters in rows[["hand", "other", "split_from", *RANK_NAMES]].values:
        hand, actions = number[name], np.array(["SHDPR".index(letter) for letter in letters])
        pair = None if origin == "none" else RANK_NAMES.index(origin)
        if hand >= hands.TWO_CARD_HANDS:
            hits[number[other], 0 if pair is None else 1 + pair, hand] = actions @ 2 ** np.arange(
                10
            )
        elif pair is None:
            first[number[other], hand] = actions
        else:
            after_split[number[other], pair, sum(hands.HANDS[hand]) - pair] = actions
    played = evaluator.solve(Choices(HandPlay(first, after_split, hits)))
    assert played.ev == pytest.approx(evaluator.solve().ev, abs=1e-14)


def test_each_format_states_its_rules_legend_and_return_and_keeps_text_as_text(folder):
    pages = [page.extract_text() for page in pypdf.PdfReader(folder / "strategy.pdf").pages]
    cells = [c for row in openpyxl.load_workbook(folder / "strategy.xlsx").active for c in row]
    texts = [
        pages[0],
        " ".join(ElementTree.parse(folder / "strategy.svg").getroot().itertext()),
        (folder / "strategy.md").read_text().replace("\\", ""),
        " ".join(cell.value for cell in cells if cell.data_type == "s"),
    ]
    ev = json.loads((folder / "strategy.json").read_text())["ev"]
    for text in texts:
        for words in (f"{1 + ev:.4%}", "hits soft 17", "Surrender", CURRENCY):
            assert words in " ".join(text.split())
    assert len(pages) == 2
    assert "switch card" in pages[1]
    assert "&lt;script&gt; $x$" in (folder / "index.html").read_text()


def test_the_terminal_shows_the_chart_its_cost_and_another_games_files(bjswitch, tmp_path):
    (tmp_path / "switch-points.csv").touch()
    _, out, notices = bjswitch("chart", "--rules", "classic", "--out", tmp_path)
    assert "also holds switch-points.csv from an earlier run" in notices
    assert "pair 8" in out
    assert "99.381" in out


def test_an_input_is_never_replaced(bjswitch, tmp_path):
    (tmp_path / "strategy.md").write_text("decks = 2")
    run = bjswitch("chart", "--rules", tmp_path / "strategy.md", "--out", tmp_path)
    assert (run.status, (tmp_path / "strategy.md").read_text()) == (2, "decks = 2")

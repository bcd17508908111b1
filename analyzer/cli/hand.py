"""`bjswitch hand`."""

from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from analyzer.cli import options
from analyzer.cli.output import print_json, print_table, say
from analyzer.game.position import Position
from analyzer.support.writing import as_ratio, check_outputs, write_text

if TYPE_CHECKING:
    from analyzer.engine.position_values import HandValues, PositionValues

_STRATEGY = "optimal composition-dependent play"
_UNIT = "expected net in one hand's bets"
_ACTIONS = ("stand", "hit", "double", "split", "surrender")


def hand(
    hands: Annotated[list[str], typer.Argument(help="Each hand's cards, in the order dealt.")],
    up: Annotated[str, typer.Option("--up", metavar="CARD", help="The dealer's up card.")],
    split: Annotated[
        bool,
        typer.Option("--split", help="The first hand comes from a split of its first card."),
    ] = False,
    resplits: Annotated[
        int, typer.Option("--resplits", min=0, help="How often that pair was split again so far.")
    ] = 0,
    switched: Annotated[
        bool, typer.Option("--switched", help="The hands are as they lie after a switch.")
    ] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Also give true fractions.")] = False,
    graph: Annotated[
        Path | None,
        typer.Option("--graph", metavar="FILE", help="Write the decision graph as GraphML."),
    ] = None,
    source: options.RulesOption = "online",
    settings: options.SetOption = None,
    shoe: options.ShoeOption = None,
    seen: options.SeenOption = None,
    jobs: options.JobsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """The exact value of every choice in one position.

    \b
    Examples:
      bjswitch hand 10,6 5,10 --up 9
      bjswitch hand 10,2,4 9,9 --up 10          (in mid-play)
      bjswitch hand 8,3 10,7 --up 6 --split     (8,3 is half of a split 8,8)
      bjswitch hand A,7 --up 2 --rules classic --seen 5,5,K --exact
    """
    game = options.load_game(source, settings, shoe, seen)
    position = Position.parse(
        hands, up, 2 + resplits if split or resplits else 1, switched=switched
    )
    position.check(game.rules, game.shoe)
    check_outputs([graph], game.files)
    from analyzer.engine.position_values import value_position

    number: Any = Fraction if exact else float
    values = value_position(game.rules, game.shoe, position, number)
    if graph:
        from networkx import generate_graphml

        from analyzer.engine.decision_graph import decision_graph

        lines = generate_graphml(decision_graph(game.rules, game.shoe, position))
        write_text(graph, "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines, ""]))
    if as_json:
        stated = {"method": "exact", "unit": _UNIT, "strategy": _STRATEGY}
        print_json(_with_fractions(asdict(values)) | stated | game.assumptions())
        return
    say(
        f"{game.heading()}\nStrategy: {_STRATEGY}\nValues:   exact {_UNIT}\nUp card:  {values.up}\n"
    )
    _print_hands(values)
    _print_decisions(values)
    if exact:
        _print_fractions(values)


def _with_fractions(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Numbers stay numbers; a fraction is also written as "p/q" under its key plus `_exact`."""
    result: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, Fraction):
            result |= {key: float(value), f"{key}_exact": as_ratio(value)}
        elif isinstance(value, dict) and any(isinstance(v, Fraction) for v in value.values()):
            result[key] = {name: float(each) for name, each in value.items()}
            result[f"{key}_exact"] = {name: as_ratio(each) for name, each in value.items()}
        else:
            result[key] = list(map(_with_fractions, value)) if isinstance(value, tuple) else value
    return result


def _labelled(values: "PositionValues[Any]") -> list[tuple[str, "HandValues[Any]"]]:
    kept = "Keep   " if values.switched_hands else ""
    arrangements = ((kept, values.hands), ("Switch ", values.switched_hands))
    return [(name + each.cards, each) for name, hands in arrangements for each in hands]


def _print_hands(values: "PositionValues[Any]") -> None:
    labelled = _labelled(values)
    shown = [name for name in _ACTIONS if any(name in each.actions for _, each in labelled)]

    def cells(actions: Mapping[str, Any]) -> list[str]:
        return [_signed(actions[name]) if name in actions else "" for name in shown]

    rows = []
    for label, each in labelled:
        verdict = [each.best or "bust", "" if each.margin is None else f"{float(each.margin):.6f}"]
        rows.append([label, *cells(each.actions), *(["", ""] if each.before_peek else verdict)])
        if each.before_peek:
            rows.append(["  before the peek", *cells(each.before_peek), *verdict])
    header = ["Hand", *map(str.capitalize, shown), "Best", "Margin"]
    print_table(header, rows, text_columns=(0, len(shown) + 1))


def _print_decisions(values: "PositionValues[Any]") -> None:
    if values.keep is not None and values.switch is not None:
        margin = float(abs(values.switch - values.keep))
        say(f"\nKeep {_signed(values.keep)}, switch {_signed(values.switch)}.")
        say(f"Best: {values.best}, by {margin:.6f}.")
    if values.insurance is not None:
        advice = "take it" if values.insure else "decline it"
        say(f"\nInsurance is worth {_signed(values.insurance)}: {advice}.")
    elif values.up == "A" and values.keep is not None:
        say("\nInsurance is not offered.")


def _print_fractions(values: "PositionValues[Any]") -> None:
    named = {"Keep": values.keep, "Switch": values.switch, "Insurance": values.insurance}
    for label, each in _labelled(values):
        named |= {f"{label} {action}": value for action, value in each.actions.items()}
    say()
    rows = [(name, as_ratio(value)) for name, value in named.items() if value is not None]
    print_table((), rows, text_columns=(0, 1))


def _signed(value: float | Fraction) -> str:
    return f"{float(value):+z.6f}"

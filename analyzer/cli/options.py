"""Options that commands share, and the game that they describe."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.game.describe import game_as_json, rules_name
from analyzer.game.rule_files import PRESETS, load_settings
from analyzer.game.rules import RULE_KEYS, Rules
from analyzer.game.shoe import Shoe, playable_shoe
from analyzer.support.errors import RulesError
from analyzer.support.parallel import job_count

if TYPE_CHECKING:
    from analyzer.game.strategy import Strategy


def valued(flag: str, metavar: str, help: str) -> object:
    """An option that takes a value."""
    return typer.Option(flag, metavar=metavar, help=help)


def _checked_jobs(jobs: int | None) -> int | None:
    job_count(jobs)
    return jobs


RulesOption = Annotated[
    str,
    typer.Option(
        "--rules",
        metavar="NAME|FILE",
        help=f"A preset ({', '.join(PRESETS)}) or a TOML rule file.",
        autocompletion=lambda: list(PRESETS),
    ),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change one rule; repeatable. `bjswitch rules` lists the keys.",
        autocompletion=lambda: [f"{key}=" for key in RULE_KEYS],
    ),
]
ShoeOption = Annotated[
    str | None,
    typer.Option("--shoe", metavar="COUNTS", help="Ten counts, ace first, in place of the decks."),
]
SeenOption = Annotated[
    list[str] | None,
    typer.Option("--seen", metavar="CARDS", help="Cards to take out of the shoe, such as K,5,5."),
]
ChartOption = Annotated[
    Path | None,
    typer.Option("--chart", metavar="FILE", help="Play this chart (CSV or XLSX), not optimally."),
]
SwitchTableOption = Annotated[
    Path | None,
    typer.Option("--switch-table", metavar="FILE", help="Switch by this table (CSV or XLSX)."),
]
NeverSwitchOption = Annotated[
    bool, typer.Option("--never-switch", help="Play both hands as dealt.")
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs", metavar="N", help="Cores to use; all by default.", callback=_checked_jobs
    ),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run on a Dask cluster, such as tcp://HOST:8786."
    ),
]
SeedOption = Annotated[
    int | None, typer.Option("--seed", metavar="S", help="The same seed deals the same rounds.")
]
ToleranceOption = Annotated[
    str,
    typer.Option(
        "--tolerance",
        metavar="P",
        help="The most probability that the distribution may omit; 0 for none.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@dataclass(frozen=True)
class Game:
    rules: Rules
    shoe: Shoe
    files: tuple[Path, ...]
    """The rule files that were read, which no output may replace."""

    def assumptions(self, strategy: "Strategy | None" = None) -> dict[str, object]:
        """What a JSON result assumes."""
        stated = game_as_json(self.rules, self.shoe)
        return stated | ({"strategy": strategy.describe(self.rules)} if strategy else {})

    def heading(self, strategy: "Strategy | None" = None) -> str:
        """What a printed result assumes."""
        lines = [f"Rules:    {rules_name(self.rules)}", f"Shoe:     {self.shoe}"]
        if strategy:
            lines.append(f"Strategy: {strategy.describe(self.rules)}")
        return "\n".join(lines)


def parse_settings(settings: list[str] | None, option: str = "--set") -> dict[str, str]:
    pairs = {}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise RulesError(f"{option} {setting} has no value. Write {option} {setting}=VALUE.")
        pairs[key] = value.strip().strip("\"'")
    return pairs


def parse_columns(columns: list[str] | None) -> dict[str, str]:
    pairs = parse_settings(columns, "--column")
    return {ours.strip().lower(): theirs for ours, theirs in pairs.items()}


def load_game(
    source: str, settings: list[str] | None, counts: str | None, seen: list[str] | None
) -> Game:
    rules = Rules.load(source, **parse_settings(settings))
    full = Shoe.of_decks(rules.decks) if counts is None else Shoe.parse(counts)
    shoe = playable_shoe(rules, full.without(" ".join(seen or ())))
    return Game(rules, shoe, load_settings(source).files)


def read_strategy(chart: Path | None, switch_table: Path | None, never_switch: bool) -> "Strategy":
    from analyzer.game.chart import Chart, SwitchTable
    from analyzer.game.strategy import Strategy

    return Strategy(
        Chart.load(chart) if chart else None,
        SwitchTable.load(switch_table) if switch_table else None,
        never_switch,
    )


def load_strategy(
    rules: Rules, chart: Path | None, switch_table: Path | None, never_switch: bool
) -> "Strategy":
    strategy = read_strategy(chart, switch_table, never_switch)
    strategy.check(rules)
    return strategy

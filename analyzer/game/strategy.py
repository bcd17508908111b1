"""Who makes the decisions."""

from dataclasses import dataclass

from analyzer.game.chart import Chart, SwitchTable
from analyzer.game.rules import Rules
from analyzer.support.errors import InputError


@dataclass(frozen=True)
class Strategy:
    """Optimal play, except for the parts that are given."""

    chart: Chart | None = None
    """Plays the hands, and never insures."""
    switch_table: SwitchTable | None = None
    never_switch: bool = False

    def __post_init__(self) -> None:
        if self.switch_table and self.never_switch:
            raise InputError("A switch table contradicts never switching. Give one or the other.")

    def check(self, rules: Rules) -> None:
        """Refuse a strategy that does not fit the game."""
        if not self.switch_table:
            return
        if rules.switch == "none":
            raise InputError("These rules have no switch. Leave out the switch table.")
        if rules.switched_blackjack == "21" and "soft 21" not in self.switch_table.entries:
            raise InputError(
                "The switch table has no row 'soft 21'. Add it: under these rules an ace and a "
                "ten made by switching is a plain 21."
            )

    def describe(self, rules: Rules) -> str:
        play = "the chart, never insuring" if self.chart else "optimal composition-dependent play"
        if rules.switch == "none":
            return play
        if self.never_switch:
            return f"{play}, never switching"
        return f"{play}, " + ("switching by the table" if self.switch_table else "best switch")


OPTIMAL = Strategy()

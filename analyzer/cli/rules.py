"""`bjswitch rules`."""

from typing import Annotated

import typer

from analyzer.cli import options
from analyzer.cli.output import print_json, say
from analyzer.game.describe import rule_file_text
from analyzer.game.rule_files import PRESETS
from analyzer.game.rules import Rules


def rules(
    name: Annotated[
        str | None,
        typer.Argument(help="A preset or a rule file.", autocompletion=lambda: list(PRESETS)),
    ] = None,
    source: options.RulesOption = "online",
    settings: options.SetOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show a rule set, as a rule file that you can save and edit.

    \b
    Examples:
      bjswitch rules las-vegas
      bjswitch rules online --set decks=8 > mine.toml
    """
    resolved = Rules.load(name or source, **options.parse_settings(settings))
    if as_json:
        print_json(resolved.as_dict())
        return
    say(f"# Presets: {', '.join(PRESETS)}.\n{rule_file_text(resolved).rstrip()}")

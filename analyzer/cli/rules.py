"""`bjswitch rules`."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated

import typer

from analyzer.cli import options
from analyzer.cli.output import print_json, say
from analyzer.game.describe import rule_sentences
from analyzer.game.rule_files import PRESETS
from analyzer.game.rule_values import plain
from analyzer.game.rules import RULE_KEYS, Rules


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
    say("\n".join(f"# {sentence}" for sentence in rule_sentences(resolved)))
    say(f"# Presets: {', '.join(PRESETS)}.\n")
    say("\n".join(_assignments({key: getattr(resolved, key) for key in RULE_KEYS})))
    say("\n[super_match]\n" + "\n".join(_assignments(asdict(resolved.super_match))))
    for reading in resolved.readings:
        say(f"\n[[readings]]\n{_assignments({'question': reading.question})[0]}")
        say(f"set = {{ {', '.join(_assignments(dict(reading.changes)))} }}")


def _assignments(values: Mapping[str, object]) -> list[str]:
    # JSON's strings, numbers and booleans are TOML's too.
    return [
        f"{key} = {json.dumps(plain(value), ensure_ascii=False)}" for key, value in values.items()
    ]

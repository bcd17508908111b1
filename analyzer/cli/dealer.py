"""`bjswitch dealer`."""

from dataclasses import asdict

from analyzer.cli import options
from analyzer.cli.output import print_json, print_table, say


def dealer(
    source: options.RulesOption = "online",
    settings: options.SetOption = None,
    shoe: options.ShoeOption = None,
    seen: options.SeenOption = None,
    jobs: options.JobsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """The exact chance of each dealer outcome, by up card.

    \b
    Examples:
      bjswitch dealer
      bjswitch dealer --set dealer_hits_soft_17=false --seen K,K,5 --json
    """
    game = options.load_game(source, settings, shoe, seen)
    from analyzer.engine.dealer import OUTCOMES, dealer_outcomes

    outcomes = dealer_outcomes(game.rules, game.shoe)
    if as_json:
        print_json(asdict(outcomes) | {"method": "exact"} | game.assumptions())
        return
    say(game.heading() + "\nMethod:   exact, before any peek, with the hand always played out\n")
    rows = {**outcomes.by_up_card, "Overall": outcomes.overall}
    print_table(
        ("Up card", *OUTCOMES[:-2], "23+", "Blackjack"),
        ([card, *(f"{chances[name]:.4%}" for name in OUTCOMES)] for card, chances in rows.items()),
    )

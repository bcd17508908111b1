"""An exact expected-value analyzer for Blackjack Switch."""

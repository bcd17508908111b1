"""What is true at the table: cards, shoes, rules, and strategies as data."""

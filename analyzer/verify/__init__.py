"""Checking other figures against the exact ones: simulators, operators and rule sheets."""

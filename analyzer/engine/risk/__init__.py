"""The variance, the distribution and the extremes of a round's net.

Each hand is played without regard to the others' draws, so the chance that the hands and the
dealer end on given multisets is the product of their path counts times W of all the cards.
"""

from analyzer.engine.risk.distribution import NetDistribution, net_distribution
from analyzer.engine.risk.extremes import TopAward, largest_loss, largest_wager, top_award
from analyzer.engine.risk.play import can_resplit
from analyzer.engine.risk.variance import exact_variance

__all__ = [
    "NetDistribution",
    "TopAward",
    "can_resplit",
    "exact_variance",
    "largest_loss",
    "largest_wager",
    "net_distribution",
    "top_award",
]

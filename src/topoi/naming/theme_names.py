"""Names for groups of topics."""

import numpy as np

N_LISTED = 2


def suggested(topic_names: list[str], shares: np.ndarray, members: list[int]) -> str:
    """The names of a theme's largest topics."""
    largest = sorted(members, key=lambda topic: -shares[topic])
    listed = "; ".join(topic_names[topic] for topic in largest[:N_LISTED])
    return listed if len(members) <= N_LISTED else f"{listed}; and more"

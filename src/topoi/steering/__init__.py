"""Going on from a fitted model: splitting a topic, and refitting on other documents or words."""

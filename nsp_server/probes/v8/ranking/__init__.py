"""Chooses an app's model among the candidates that its agent reports, and gives each a key and a reason.

`report` is what the agent sends, `rules` judges one candidate by itself, `choice` weighs them against each other and
the screen, `naming` gives the keys, `parsing` reads the app's source, and `planner` puts the answer together.
"""

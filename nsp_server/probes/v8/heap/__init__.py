"""The `heap_snapshot` tier, for an app in which the fast path finds no model.

A snapshot is slow, and cuts strings short, so it is used only to find where the data is. The in-app walker then
reads what was found, live, as it reads any other root.
"""

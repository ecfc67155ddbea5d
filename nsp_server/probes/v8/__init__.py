"""Browser tabs, Electron windows and Node processes, over the DevTools protocol.

`screen/` is a tab's screen and its input, and `activity/` what an action sets off in it.
`browser/` and `node/` find apps and open a DevTools session on one. `connection.py` reads and calls
through that session, with the code in `inapp/`. `heap/` is the slow tier for when it finds no model.
"""

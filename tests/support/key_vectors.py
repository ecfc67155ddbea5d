"""The one set of cases for every copy of the key grammar: a map's name, and the step that it makes in a key."""

STEPS = {
    "plain": ".plain",
    "_$9": "._$9",
    "class": ".class",
    "length": ".length",
    "__proto__": ".__proto__",
    "": '[""]',
    "7": '["7"]',
    "9lives": '["9lives"]',
    "a.b": '["a.b"]',
    "two words": '["two words"]',
    "a[0]": '["a[0]"]',
    'say "hi"': r'["say \"hi\""]',
    "back\\slash": r'["back\\slash"]',
    "a/b</script>": '["a/b</script>"]',
    "\b\f\n\r\t": r'["\b\f\n\r\t"]',
    "\x01\x1f": r'["\u0001\u001f"]',
    "\x7f\u2028": '["\x7f\u2028"]',
    "é": '["é"]',
    "😀": '["😀"]',
}

"""Texts for properties: any characters, among model-written fragments that the steps react to."""

from hypothesis import strategies as st

_FRAGMENTS = """তুমি বোকা ছেলেগুলো সম\u09df া ্ \u200c \u200d । أَنْتَ غبـي في ههههه ؟
You don't u gr8 bullies * ** ' ’ :) <3 😂 👍🏽 🇧🇩 @bob #tag http://a.b/c <b> &amp; 12 你好 ß İ"""

texts = st.lists(
    st.sampled_from(_FRAGMENTS.split()) | st.sampled_from(" \n\xa0") | st.text(max_size=3),
    max_size=15,
).map("".join)

"""Keeps a spreadsheet from taking text in a CSV file for a formula."""

_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def guard(text: str) -> str:
    return f"'{text}" if text.startswith(_FORMULA_SIGNS) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_SIGNS) else text

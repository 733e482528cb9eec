#!/usr/bin/env python3
"""Accepts an input that is UTF-8 text with Unix line ends. It knows none of the problem's bounds."""

import sys

try:
    text = sys.stdin.buffer.read().decode()
except UnicodeDecodeError as error:
    sys.exit(str(error))
if "\0" in text or "\r" in text or text.startswith("\ufeff"):
    sys.exit("the input has a NUL, a CR or a byte order mark")
sys.exit(42)

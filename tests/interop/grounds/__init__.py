"""Stages on Apache's servers and client what the model's excuses allow, and then on Hotfire's.

From tests/interop: python3 -m unittest discover -s grounds -t . -k WORD. docs/grounds.md names
each case.
"""
